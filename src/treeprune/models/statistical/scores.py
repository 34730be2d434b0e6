"""How a model scores every pruning of a tree, and the decisions that it learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from treeprune.trees.discourse import has_discourse, nuclearity, ungraft
from treeprune.trees.tree import Tree

Labelled = tuple[Tree, Sequence[bool]]
"""A tree, and a choice for each of its words."""


@dataclass(frozen=True)
class NodeScores:
    """A pruning scores the sum of its nodes' weights and, if there is one, of their rules."""

    weights: Sequence[float]
    staying: Sequence[float]
    """Each node's probability of staying if its parent does."""
    rule: Callable[[int, tuple[bool, ...]], float] | None = None
    """Of a node that stays, given which of its children do."""

    @classmethod
    def independent(cls, tree: Tree, staying: Sequence[float]) -> "NodeScores":
        """p(p → y | p → x y z) = p(keep y) (1 - p(keep x)) (1 - p(keep z)), as in section 4.5."""
        weights = [0.0] * len(tree)
        for node in choices(tree):
            chance = min(max(staying[node], 1e-6), 1 - 1e-6)
            weights[node] += float(np.log(chance / (1 - chance)))
            weights[tree.parents[node]] += float(np.log1p(-chance))
        return cls(weights, staying)

    def word_probabilities(self, tree: Tree) -> list[float]:
        down = [1.0]
        for node in range(1, len(tree)):
            down.append(down[tree.parents[node]] * self.staying[node])
        return [down[leaf] for leaf in tree.leaves()]


class Channel(Protocol):
    def score(self, trees: Sequence[Tree]) -> list[NodeScores]:
        """Each is a sentence's tree or a DS tree."""

    def stored(self) -> dict[str, Any]:
        """As JSON."""


def choices(tree: Tree) -> list[int]:
    """The nodes that have a sibling. An only child stays whenever its parent does."""
    return [node for children in tree.children() if len(children) > 1 for node in children]


def is_discourse(tree: Tree, node: int) -> bool:
    is_word = node + 1 == len(tree) or tree.parents[node + 1] != node
    return not is_word and nuclearity(tree.labels[node]) is not None


def kept_sentences(tree: Tree, keep: Sequence[bool]) -> Iterator[Labelled]:
    """The sentences of a DS tree, or the one of a parse, that keep a word."""
    start = 0
    for sentence in ungraft(tree)[1] if has_discourse(tree) else [tree]:
        own = keep[start : (start := start + len(sentence.leaves()))]
        if any(own):
            yield sentence, own


def sentence_roots(tree: Tree) -> list[int]:
    """The nodes of a DS tree that have a parse below them. Of a parse, its root."""
    if not has_discourse(tree):
        return [0]
    nodes = range(1, len(tree))
    return [n for n in nodes if is_discourse(tree, n) and not is_discourse(tree, n + 1)]
