"""The global features of a node, and the RBF kernel over them (section 4.3)."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from treeprune.kernels.base import Filler, Gram, Kernel, Point, by_tree
from treeprune.kernels.content import subtree_stops
from treeprune.trees.discourse import nuclearity
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Scales:
    """These statistics of the training data give the idf scores and standardise the features."""

    documents: int
    frequencies: Mapping[str, int]
    """This counts the documents that contain each word."""
    means: Sequence[float] = (0.0,) * 7
    deviations: Sequence[float] = (1.0,) * 7

    @classmethod
    def of(cls, points: Sequence[Point]) -> "Scales":
        trees = {id(tree): tree for tree, _ in points}.values()
        counts = Counter(word for tree in trees for word in dict.fromkeys(_words(tree)))
        raw = cls(len(trees), counts).measure(points)
        deviations = raw.std(axis=0)
        deviations[deviations < 1e-4] = 1
        return cls(len(trees), counts, raw.mean(axis=0).tolist(), deviations.tolist())

    def measure(self, points: Iterable[Point]) -> NDArray[np.float64]:
        """Return the standardised numeric features, [points, 7].

        They are the numbers of the document's words, the node's words and its descendants; then the
        minimum, maximum, sum and mean of its words' tf-idf. The counts and the sum are logarithms.
        """
        rows = []
        for (scores, spans, stops), node in by_tree(points, self._encode):
            own = scores[spans[node].start : spans[node].stop] or [0.0]
            sizes = map(math.log1p, (len(scores), len(own), stops[node] - node - 1))
            rows.append([*sizes, min(own), max(own), math.log1p(sum(own)), sum(own) / len(own)])
        return np.asarray((np.array(rows).reshape(-1, 7) - self.means) / self.deviations)

    def _encode(self, tree: Tree) -> tuple[list[float], list[range], list[int]]:
        words = _words(tree)
        # Every training word is in at least one document, so an unseen word counts as being in one.
        scores = {
            word: (1 + math.log(count)) * math.log(self.documents / self.frequencies.get(word, 1))
            for word, count in Counter(words).items()
        }
        return [scores[word] for word in words], tree.spans(), subtree_stops(tree)


def _words(tree: Tree) -> list[str]:
    return [word.lower() for word in tree.words()]


class GlobalFeatures(Kernel):
    """This kernel is exp(-γ · squared distance) between two nodes' features.

    The tag and the nuclearity are one-hot, and the other features are z-scores.
    """

    def __init__(self, columns: Sequence[Point], gamma: float, scales: Scales) -> None:
        super().__init__(columns)
        self.gamma, self.scales = gamma, scales
        self.numbers: dict[str | None, int] = {}
        measures, kinds = self._encode(columns)
        self.encoded = (measures.T.copy(), kinds.T.copy())

    def with_columns(self, columns: Sequence[Point]) -> Kernel:
        return GlobalFeatures(columns, self.gamma, self.scales)

    def diagonal(self, points: Sequence[Point]) -> Gram:
        return np.ones(len(points), np.float32)

    def _encode(self, points: Sequence[Point]) -> tuple[Gram, NDArray[np.int32]]:
        tags = [tree.labels[node] for tree, node in points]
        kinds = [
            [self.numbers.setdefault(name, len(self.numbers)) for name in (tag, nuclearity(tag))]
            for tag in tags
        ]
        return self.scales.measure(points).astype(np.float32), np.array(kinds, np.int32)

    def filler(self, rows: Sequence[Point], gram: NDArray[Any]) -> Filler:
        measures, kinds = self._encode(rows)

        def fill(start: int, stop: int) -> None:
            part, gamma = slice(start, stop), np.float32(self.gamma)
            _exponents(measures[part], kinds[part], *self.encoded, gamma, gram[part])
            np.exp(gram[part], out=gram[part])

        return fill


@njit(nogil=True, cache=True)
def _exponents(
    measures: Gram,
    kinds: Any,
    their_measures: Gram,
    their_kinds: Any,
    gamma: np.float32,
    gram: Gram,
) -> None:
    """Add -γ · squared distance to `gram`.

    `measures` and `kinds` are [rows, features]; the `their_` arrays are [features, columns].
    """
    for row in range(len(gram)):
        own = gram[row]
        for n in range(len(their_measures)):
            value, others = measures[row, n], their_measures[n]
            for column in range(len(own)):
                own[column] -= gamma * (value - others[column]) * (value - others[column])
        for n in range(len(their_kinds)):
            kind, other_kinds = kinds[row, n], their_kinds[n]
            for column in range(len(own)):
                own[column] -= (gamma + gamma) * np.float32(kind != other_kinds[column])
