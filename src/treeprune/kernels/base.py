"""The base classes of the kernels, with normalisation and sparse feature counts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np
from joblib import cpu_count
from numba import njit
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from treeprune.errors import InputError
from treeprune.trees.tree import Tree

Point = tuple[Tree, int]
"""A point is a node of a tree, given by its position in preorder."""
Gram = NDArray[np.float32]
Filler = Callable[[int, int], None]
"""A filler computes the Gram matrix's rows from a start up to a stop."""

_OVERFLOW = "The kernel overflows on trees this large. Choose a smaller decay."
_ROWS_PER_TASK = 256
_DIAGONAL_BLOCK = 128


class Kernel(ABC):
    """A kernel encodes its column points once, and then compares any number of rows with them."""

    def __init__(self, columns: Sequence[Point]) -> None:
        self.columns = columns

    @abstractmethod
    def filler(self, rows: Sequence[Point], gram: NDArray[Any]) -> Filler:
        """Return a function that fills rows of `gram`. That function must release the GIL."""

    @abstractmethod
    def with_columns(self, columns: Sequence[Point]) -> "Kernel":
        """Return a kernel with the same parameters and other columns."""

    def gram(self, rows: Sequence[Point], *, normalise: bool = True) -> Gram:
        gram = np.zeros((len(rows), len(self.columns)), np.float32)
        if not gram.size:
            return gram
        fill = self.filler(rows, gram)
        if normalise:
            theirs = self._column_scales
            ours = theirs if rows is self.columns else self._scales(rows)

        def task(start: int) -> None:
            stop = min(start + _ROWS_PER_TASK, len(rows))
            fill(start, stop)
            if normalise:
                _scale(gram[start:stop], ours[start:stop], theirs)
            elif np.isinf(gram[start:stop].max()):
                raise InputError(_OVERFLOW)

        with ThreadPoolExecutor(cpu_count()) as threads:
            list(threads.map(task, range(0, len(rows), _ROWS_PER_TASK)))
        return gram

    @cached_property
    def _column_scales(self) -> Gram:
        return self._scales(self.columns)

    def _scales(self, points: Sequence[Point]) -> Gram:
        """Return 1 / √k(x, x), or 0 for a point with no features, such as the root's position."""
        own = self.diagonal(points)
        if not np.isfinite(own).all():
            raise InputError(_OVERFLOW)
        return np.divide(1, np.sqrt(own), out=np.zeros_like(own), where=own > 0)

    def diagonal(self, points: Sequence[Point]) -> Gram:
        parts = []
        for start in range(0, len(points), _DIAGONAL_BLOCK):
            block = points[start : start + _DIAGONAL_BLOCK]
            gram = np.zeros((len(block), len(block)), np.float32)
            self.with_columns(block).filler(block, gram)(0, len(block))
            parts.append(gram.diagonal())
        return np.concatenate(parts)


@njit(nogil=True, cache=True)
def _scale(gram: Gram, row_scales: Gram, column_scales: Gram) -> None:
    for row in range(len(gram)):
        for column in range(len(column_scales)):
            gram[row, column] *= row_scales[row] * column_scales[column]


class CountingKernel(Kernel):
    """This kernel is a dot product of explicit features, and takes time linear in their number."""

    def __init__(self, columns: Sequence[Point]) -> None:
        super().__init__(columns)
        self.numbers: dict[Hashable, int] = {}
        self.own = self._matrix(columns, self.numbers)
        self.by_feature = self.own.T.tocsr()

    @abstractmethod
    def features(
        self, points: Sequence[Point], numbers: dict[Hashable, int]
    ) -> Iterator[tuple[Sequence[int], Sequence[float]]]:
        """Yield each point's feature indices and values. A repeated feature's values are summed."""

    def _matrix(self, points: Sequence[Point], numbers: dict[Hashable, int]) -> Any:
        indices: list[int] = []
        values: list[float] = []
        ends = [0]
        for own, weights in self.features(points, numbers):
            indices += own
            values += weights
            ends.append(len(indices))
        matrix = csr_matrix((values, indices, ends), (len(points), len(numbers)), np.float32)
        matrix.sum_duplicates()
        return matrix

    def _rows(self, rows: Sequence[Point]) -> Any:
        return self.own if rows is self.columns else self._matrix(rows, dict(self.numbers))

    def diagonal(self, points: Sequence[Point]) -> Gram:
        matrix = self.own if points is self.columns else self._matrix(points, {})
        return np.asarray(matrix.power(2).sum(axis=1), np.float32).ravel()

    def filler(self, rows: Sequence[Point], gram: NDArray[Any]) -> Filler:
        ours, theirs = (
            (matrix.indptr, matrix.indices, matrix.data)
            for matrix in (self._rows(rows), self.by_feature)
        )
        return lambda start, stop: _sparse_products(ours, theirs, gram, start, stop)


@njit(nogil=True, cache=True)
def _sparse_products(rows: Any, by_feature: Any, gram: Gram, start: int, stop: int) -> None:
    row_starts, features, values = rows
    feature_starts, columns, column_values = by_feature
    for row in range(start, stop):
        for n in range(row_starts[row], row_starts[row + 1]):
            if features[n] < len(feature_starts) - 1:
                for m in range(feature_starts[features[n]], feature_starts[features[n] + 1]):
                    gram[row, np.uint32(columns[m])] += values[n] * column_values[m]


def by_tree(points: Iterable[Point], encode: Callable[[Tree], Any]) -> Iterator[tuple[Any, int]]:
    """Yield each point as its tree's encoding and its node, encoding each tree only once."""
    encodings: dict[int, Any] = {}
    for tree, node in points:
        if id(tree) not in encodings:
            encodings[id(tree)] = encode(tree)
        yield encodings[id(tree)], node


def number(numbers: dict[Hashable, int], key: Hashable) -> int:
    return numbers.setdefault(key, len(numbers))


def productions(tree: Tree) -> Mapping[int, tuple[Hashable, list[int]]]:
    """Map each node that is not a word to its production and its children."""
    children = tree.children()
    return {
        node: ((tree.labels[node], *((tree.labels[c], not children[c]) for c in own)), own)
        for node, own in enumerate(children)
        if own
    }
