"""Find the best tree for a chart of span scores (CKY), and convert between trees and spans."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from treeprune.trees.brackets import ROOT
from treeprune.trees.tree import Tree

CHAIN = "::"
"""This separator joins the labels of a unary chain, as in benepar."""


@njit(cache=True)
def best_spans(gains: NDArray[np.float32]) -> list[tuple[int, int]]:
    """Return the spans, in preorder, of the binary tree with the greatest sum of positive gains.

    gains[first, last] is the score of the span's best label minus the score of no label.
    """
    n = len(gains)
    inside = np.zeros((n, n))
    splits = np.zeros((n, n), np.int64)
    for width in range(n):
        for first in range(n - width):
            last = first + width
            best = 0.0
            for split in range(first, last):
                total = inside[first, split] + inside[split + 1, last]
                if split == first or total > best:
                    best, splits[first, last] = total, split
            inside[first, last] = best + max(gains[first, last], 0.0)
    spans, pending = [], [(0, n - 1)]
    while pending:
        first, last = pending.pop()
        spans.append((first, last))
        if first < last:
            pending.append((splits[first, last] + 1, last))
            pending.append((first, splits[first, last]))
    return spans


def tree_of_spans(
    spans: Sequence[tuple[int, int, str]], words: Sequence[str], tags: Sequence[str]
) -> Tree:
    """Build a tree from (first, last, label) spans in preorder.

    Every word must have a span of its own, whose label may be empty.
    """
    labels, parents = [ROOT], [-1]
    open_nodes = [(0, len(words))]
    for first, last, label in spans:
        while open_nodes[-1][1] < first:
            open_nodes.pop()
        chain = label.split(CHAIN) if label else []
        for name in [*chain, tags[first], words[first]] if first == last else chain:
            parents.append(open_nodes[-1][0])
            open_nodes.append((len(labels), last))
            labels.append(name)
    return Tree(tuple(labels), tuple(parents))


def labelled_spans(tree: Tree) -> dict[tuple[int, int], str]:
    """Map each phrase's first and last word to its chain of labels."""
    chains: dict[tuple[int, int], list[str]] = {}
    for node, words in tree.phrases().items():
        chains.setdefault((words[0], words[-1]), []).append(tree.labels[node])
    return {span: CHAIN.join(chain) for span, chain in chains.items()}
