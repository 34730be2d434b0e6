"""The kernel channel: an SVM for syntax nodes, and another for discourse nodes (section 4)."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter
from scipy.special import expit

from treeprune.kernels.base import Gram, Kernel, Point, by_tree
from treeprune.kernels.content import Fragments, WholeSubtrees
from treeprune.kernels.features import GlobalFeatures, Scales
from treeprune.kernels.position import ContiguousPosition, GappedPosition
from treeprune.models.statistical.scores import NodeScores, choices, is_discourse, sentence_roots
from treeprune.trees.discourse import ungraft
from treeprune.trees.tree import Tree

KERNELS = ("position", "content", "global")
_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Mixture:
    """A mixture holds the parameters of the kernel k = α · position + β · content + global.

    The position and content kernels are normalised.
    """

    is_discourse: bool
    gaps: bool
    fragments: bool
    decay: float
    longest: int
    alpha: float = 1.0
    beta: float = 1.0
    gamma: float = 0.1
    c: float = 1.0
    kernels: Sequence[str] = KERNELS

    def weight(self, name: str) -> float:
        return {"position": self.alpha, "content": self.beta, "global": 1.0}[name]

    def kernel(self, name: str, columns: Sequence[Point], scales: Scales) -> Kernel:
        if name == "position":
            kind = GappedPosition if self.gaps else ContiguousPosition
            return kind(self.points_for(name, columns), self.decay, self.longest)
        if name == "content":
            content = Fragments if self.fragments else WholeSubtrees
            return content(self.points_for(name, columns), self.decay)
        return GlobalFeatures(columns, self.gamma, scales)

    def points_for(self, name: str, points: Sequence[Point]) -> Sequence[Point]:
        """Return the points as the named kernel should see them.

        The position and content kernels see discourse nodes without the parses below them, which
        would outweigh the relations.
        """
        if name == "global" or not self.is_discourse:
            return points
        return [(tree, places[node]) for (tree, places), node in by_tree(points, _skeleton)]


def _skeleton(tree: Tree) -> tuple[Tree, dict[int, int]]:
    """Reduce each sentence of a DS tree to its first word, and map the discourse nodes across."""
    skeleton, sentences = ungraft(tree)
    ours, theirs = ([n for n in range(len(t)) if is_discourse(t, n)] for t in (tree, skeleton))
    words = [sentence.words()[0].lower() for sentence in sentences]
    return skeleton.with_words(words), dict(zip(ours, theirs, strict=True))


class MixedKernel:
    def __init__(self, mixture: Mixture, columns: Sequence[Point], scales: Scales) -> None:
        self.mixture, self.width = mixture, len(columns)
        self.parts = {name: mixture.kernel(name, columns, scales) for name in mixture.kernels}

    def gram(self, rows: Sequence[Point]) -> Gram:
        gram = np.zeros((len(rows), self.width), np.float32)
        for name, kernel in self.parts.items():
            points = self.mixture.points_for(name, rows)
            for start in range(0, len(rows), _BLOCK_ROWS):
                block = kernel.gram(points[start : start + _BLOCK_ROWS], normalise=name != "global")
                block *= self.mixture.weight(name)
                gram[start : start + _BLOCK_ROWS] += block
        return gram


@dataclass(frozen=True)
class NodeClassifier:
    mixture: Mixture
    scales: Scales
    support: Sequence[Point]
    coefficients: Sequence[float]
    intercept: float
    sigmoid: Sequence[float]
    """These are the slope and offset of Platt scaling."""

    @cached_property
    def _kernel(self) -> MixedKernel:
        return MixedKernel(self.mixture, self.support, self.scales)

    def decisions(self, points: Sequence[Point]) -> NDArray[np.float64]:
        weights, found = np.array(self.coefficients, np.float32), np.zeros(len(points))
        for start in range(0, len(points), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            found[block] = self._kernel.gram(points[block]) @ weights + self.intercept
        return found

    def probabilities(self, points: Sequence[Point]) -> list[float]:
        slope, offset = self.sigmoid
        return list(expit(slope * self.decisions(points) + offset).tolist())

    def stored(self) -> dict[str, Any]:
        trees = list({id(tree): tree for tree, _ in self.support}.values())
        numbers = {id(tree): n for n, tree in enumerate(trees)}
        scales = replace(self.scales, frequencies=dict(self.scales.frequencies))
        return asdict(replace(self, support=(), scales=scales)) | {
            "trees": [[tree.labels, tree.parents] for tree in trees],
            "support": [[numbers[id(tree)], node] for tree, node in self.support],
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "NodeClassifier":
        trees = [Tree(tuple(labels), tuple(parents)) for labels, parents in stored["trees"]]
        support = [(trees[number], int(node)) for number, node in stored["support"]]
        is_whole = len(support) == len(stored["coefficients"]) and all(map(_is_tree, trees))
        if not is_whole or not all(0 < node < len(tree) for tree, node in support):
            raise ValueError("the support vectors don't fit their trees")
        mixture = TypeAdapter(Mixture).validate_python(stored["mixture"])
        scales = TypeAdapter(Scales).validate_python(stored["scales"])
        numbers = [float(value) for value in stored["coefficients"]]
        slope, offset = map(float, stored["sigmoid"])
        return cls(mixture, scales, support, numbers, float(stored["intercept"]), (slope, offset))


def _is_tree(tree: Tree) -> bool:
    is_ordered = all(0 <= parent <= n for n, parent in enumerate(tree.parents[1:]))
    return len(tree.labels) == len(tree.parents) and is_ordered


def in_lower_case(tree: Tree) -> Tree:
    return tree.with_words([word.lower() for word in tree.words()])


@dataclass(frozen=True)
class KernelChannel:
    """This channel scores syntax nodes with one SVM and discourse nodes with another.

    They learn from different corpora, so a syntax node's path starts at its sentence's root.
    """

    syntax: NodeClassifier | None
    discourse: NodeClassifier | None

    def score(self, trees: Sequence[Tree]) -> list[NodeScores]:
        staying = [[1.0] * len(tree) for tree in trees]
        syntax, discourse = [], []
        for own, tree in zip(staying, trees, strict=True):
            discourse += [(own, n, (tree, n)) for n in choices(tree) if is_discourse(tree, n)]
            sentences = map(in_lower_case, ungraft(tree)[1])
            for root, sentence in zip(sentence_roots(tree), sentences, strict=True):
                syntax += [(own, root + n, (sentence, n)) for n in choices(sentence)]
        for classifier, places in ((self.syntax, syntax), (self.discourse, discourse)):
            points = [point for _, _, point in places]
            # If training had no examples for a classifier, its nodes get the probability 0.5.
            found = classifier.probabilities(points) if classifier else [0.5] * len(points)
            for (own, node, _), probability in zip(places, found, strict=True):
                own[node] = probability
        return list(map(NodeScores.independent, trees, staying))

    def stored(self) -> dict[str, Any]:
        return {name: part and part.stored() for name, part in vars(self).items()}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "KernelChannel":
        parts = (stored[name] for name in ("syntax", "discourse"))
        return cls(*(part and NodeClassifier.restored(part) for part in parts))
