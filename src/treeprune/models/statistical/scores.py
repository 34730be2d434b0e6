"""The scores that a statistical model gives to prunings, and the decisions that it learns from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from treeprune.trees.discourse import has_discourse, nuclearity, ungraft
from treeprune.trees.tree import Tree

Labelled = tuple[Tree, Sequence[bool]]
"""A labelled tree is a tree with a flag for each word that says whether it is kept."""


@dataclass(frozen=True)
class NodeScores:
    """A pruning's score is the sum of its nodes' weights and, if `rule` is set, their rules."""

    weights: Sequence[float]
    staying: Sequence[float]
    """This is each node's probability of staying if its parent does."""
    rule: Callable[[int, tuple[bool, ...]], float] | None = None
    """This function scores a node that stays, given which of its children do."""

    @classmethod
    def independent(cls, tree: Tree, staying: Sequence[float]) -> "NodeScores":
        """Build scores in which siblings are kept independently, as in section 4.5.

        p(p → y | p → x y z) = p(keep y) (1 - p(keep x)) (1 - p(keep z))
        """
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
        """Score each tree, which may be a sentence's parse or a DS tree."""

    def stored(self) -> dict[str, Any]:
        """Return the channel's parameters as values that JSON can store."""


def choices(tree: Tree) -> list[int]:
    """Return the nodes that have a sibling. An only child stays whenever its parent does."""
    return [node for children in tree.children() if len(children) > 1 for node in children]


def is_discourse(tree: Tree, node: int) -> bool:
    is_word = node + 1 == len(tree) or tree.parents[node + 1] != node
    return not is_word and nuclearity(tree.labels[node]) is not None


def kept_sentences(tree: Tree, keep: Sequence[bool]) -> Iterator[Labelled]:
    """Yield each sentence of a DS tree or a parse that keeps a word, with its labels."""
    start = 0
    for sentence in ungraft(tree)[1] if has_discourse(tree) else [tree]:
        own = keep[start : (start := start + len(sentence.leaves()))]
        if any(own):
            yield sentence, own


def sentence_roots(tree: Tree) -> list[int]:
    """Return the nodes of a DS tree that have a parse below them, or the root of a plain parse."""
    if not has_discourse(tree):
        return [0]
    nodes = range(1, len(tree))
    return [n for n in nodes if is_discourse(tree, n) and not is_discourse(tree, n + 1)]
