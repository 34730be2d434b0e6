"""The global features of a node, and the RBF kernel over them (4.3)."""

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
    """What the features take from training data."""

    documents: int
    frequencies: Mapping[str, int]
    """In how many documents each word is."""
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
        """[points, 7]: the document's words; the node's words and nodes; and the least, greatest,
        sum and mean of its words' tf-idf. Counts and the sum are in logarithms.
        """
        rows = []
        for (scores, spans, stops), node in by_tree(points, self._encode):
            own = scores[spans[node].start : spans[node].stop] or [0.0]
            sizes = map(math.log1p, (len(scores), len(own), stops[node] - node - 1))
            rows.append([*sizes, min(own), max(own), math.log1p(sum(own)), sum(own) / len(own)])
        return np.asarray((np.array(rows).reshape(-1, 7) - self.means) / self.deviations)

    def _encode(self, tree: Tree) -> tuple[list[float], list[range], list[int]]:
        words = _words(tree)
        # A training word has met its own document, so a new one is no rarer than that.
        scores = {
            word: (1 + math.log(count)) * math.log(self.documents / self.frequencies.get(word, 1))
            for word, count in Counter(words).items()
        }
        return [scores[word] for word in words], tree.spans(), subtree_stops(tree)


def _words(tree: Tree) -> list[str]:
    return [word.lower() for word in tree.words()]


class GlobalFeatures(Kernel):
    """exp(-γ · squared distance). The tag and the nuclearity are one-hot, and the rest z-scores."""

    def __init__(self, columns: Sequence[Point], gamma: float, scales: Scales) -> None:
        super().__init__(columns)
        self.gamma, self.scales = gamma, scales
        self.numbers: dict[str | None, int] = {}
        measures, kinds = self._encode(columns)
        self.encoded = (measures.T.copy(), kinds.T.copy())

    def on(self, columns: Sequence[Point]) -> Kernel:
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
    """Ours are [rows, features], and theirs [features, columns]."""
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
