"""The tree-content kernel compares the subtrees below two nodes (section 4.2).

A feature is a tree fragment made of whole productions. Each occurrence adds √decay ** n to it,
where n is its number of productions.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from treeprune.kernels.base import (
    CountingKernel,
    Filler,
    Gram,
    Kernel,
    Point,
    by_tree,
    number,
    productions,
)
from treeprune.trees.tree import Tree


def subtree_stops(tree: Tree) -> list[int]:
    """Return where each subtree ends: node n's subtree is range(n, stops[n]) in preorder."""
    stops = list(range(1, len(tree) + 1))
    for node in range(len(tree) - 1, 0, -1):
        stops[tree.parents[node]] = max(stops[tree.parents[node]], stops[node])
    return stops


class WholeSubtrees(CountingKernel):
    """This kernel counts only complete subtrees, with their words (Vishwanathan and Smola 2002)."""

    def __init__(self, columns: Sequence[Point], decay: float) -> None:
        self.decay = decay
        super().__init__(columns)

    def with_columns(self, columns: Sequence[Point]) -> Kernel:
        return WholeSubtrees(columns, self.decay)

    def features(
        self, points: Sequence[Point], numbers: dict[Hashable, int]
    ) -> Iterator[tuple[Sequence[int], Sequence[float]]]:
        def encode(tree: Tree) -> tuple[list[int], list[float], list[int]]:
            kinds, sizes = [-1] * len(tree), [0] * len(tree)
            for node, (rule, children) in reversed(list(productions(tree).items())):
                kinds[node] = number(numbers, (rule, *(kinds[child] for child in children)))
                sizes[node] = 1 + sum(sizes[child] for child in children)
            return kinds, [self.decay ** (size / 2) for size in sizes], subtree_stops(tree)

        for (kinds, weights, stops), node in by_tree(points, encode):
            inner = [n for n in range(node, stops[node]) if kinds[n] >= 0]
            yield [kinds[n] for n in inner], [weights[n] for n in inner]


class _Nodes(NamedTuple):
    """These arrays list nodes so that each comes after its children. Words are left out."""

    rules: NDArray[np.int64]
    child_starts: NDArray[np.int64]
    children: NDArray[np.uint32]


def _nodes(parts: Sequence[Sequence[int]]) -> _Nodes:
    """Pack nodes into arrays. Each part holds a node's rule and then its children."""
    return _Nodes(
        np.array([part[0] for part in parts], np.int64),
        np.cumsum([0, *(len(part) - 1 for part in parts)]),
        np.array([child for part in parts for child in part[1:]], np.uint32),
    )


class Fragments(Kernel):
    """This kernel counts all common fragments, by Collins and Duffy's (2002) dynamic program.

    Equal subtrees among the columns are stored and computed once.
    """

    def __init__(self, columns: Sequence[Point], decay: float) -> None:
        super().__init__(columns)
        self.decay = decay
        self.numbers: dict[Hashable, int] = {}
        distinct: dict[tuple[int, ...], int] = {(-1,): 0}

        def encode(tree: Tree) -> dict[int, int]:
            own: dict[int, int] = {}
            for node, (rule, children) in reversed(list(productions(tree).items())):
                part = (number(self.numbers, rule), *(own[c] for c in children if c in own))
                own[node] = distinct.setdefault(part, len(distinct))
            return own

        ends = np.array([own.get(node, 0) for own, node in by_tree(columns, encode)], np.uint32)
        nodes = _nodes(list(distinct))
        order = np.argsort(nodes.rules, kind="stable")
        group_starts = np.searchsorted(nodes.rules[order], np.arange(len(self.numbers) + 1))
        ranks = np.argsort(order) - group_starts[nodes.rules]
        self.encoded = (nodes, order, group_starts, ranks, ends)

    def with_columns(self, columns: Sequence[Point]) -> Kernel:
        return Fragments(columns, self.decay)

    def filler(self, rows: Sequence[Point], gram: NDArray[Any]) -> Filler:
        parts: list[tuple[int, ...]] = []

        def encode(tree: Tree) -> dict[int, tuple[int, int]]:
            """Append a tree's nodes in reversed preorder, and return each subtree's range in it."""
            stretches: dict[int, tuple[int, int]] = {}
            for node, (rule, children) in reversed(list(productions(tree).items())):
                below = [stretches[child] for child in children if child in stretches]
                stretches[node] = (below[-1][0] if below else len(parts), len(parts) + 1)
                parts.append((self.numbers.get(rule, -1), *(stop - 1 for _, stop in below)))
            return stretches

        stretches = np.array([own.get(node, (0, 0)) for own, node in by_tree(rows, encode)])
        nodes = _nodes(parts)
        return lambda start, stop: _fragments(
            nodes, stretches[start:stop], self.encoded, self.decay, gram[start:stop]
        )


@njit(nogil=True, cache=True)
def _fragments(ours: _Nodes, stretches: Any, encoded: Any, decay: float, gram: Gram) -> None:
    """Fill `gram` with the weighted number of fragments that each pair of subtrees shares.

    common(a, b) = [equal rules] · decay · Π (1 + common(a's child, b's child))

    This is summed over the nodes a of a row's subtree, and then, from the leaves up, over the nodes
    b of each column's subtree.
    """
    theirs, by_rule, group_starts, ranks, ends = encoded
    sums = np.zeros(len(theirs.rules))
    for row in range(len(gram)):
        first, stop = stretches[row]
        offsets = np.zeros(stop - first + 1, np.int64)
        for a in range(first, stop):
            rule = ours.rules[a]
            alike = group_starts[rule + 1] - group_starts[rule] if rule >= 0 else 0
            offsets[a - first + 1] = offsets[a - first] + alike
        common = np.empty(offsets[-1])
        sums[:] = 0
        for a in range(first, stop):
            for rank in range(offsets[a - first + 1] - offsets[a - first]):
                b, value = by_rule[group_starts[ours.rules[a]] + rank], decay
                for n in range(ours.child_starts[a + 1] - ours.child_starts[a]):
                    own = np.int64(ours.children[ours.child_starts[a] + n])
                    other = theirs.children[theirs.child_starts[b] + n]
                    if ours.rules[own] == theirs.rules[other]:
                        value *= 1 + common[offsets[own - first] + ranks[other]]
                common[offsets[a - first] + rank] = value
                sums[b] += value
        for b in range(len(sums)):
            for n in range(theirs.child_starts[b], theirs.child_starts[b + 1]):
                sums[b] += sums[theirs.children[n]]
        for column in range(len(ends)):
            gram[row, column] = sums[ends[column]]
