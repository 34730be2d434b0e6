"""The tree-position kernel is a string kernel on the path from the root to a node (section 4.1).

A feature is a sequence q of at most `longest` path rules. Each way of finding q in a path adds
decay ** (the rules from its first to its last) to it, as in equation 5.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from treeprune.kernels.base import CountingKernel, Filler, Gram, Kernel, Point, by_tree, number
from treeprune.trees.tree import Tree

RuleIds = NDArray[np.int32]


def path_rules(tree: Tree, numbers: dict[Hashable, int]) -> list[int]:
    """Return an id for each node's path rule: its parent's production and its place in that."""
    rules = [-1] * len(tree)
    for parent, children in enumerate(tree.children()):
        if children:
            rule = number(numbers, (tree.labels[parent], *(tree.labels[c] for c in children)))
            for index, child in enumerate(children):
                rules[child] = number(numbers, (rule, index))
    return rules


def _paths(points: Sequence[Point], numbers: dict[Hashable, int]) -> Iterator[list[int]]:
    for (tree, rules), node in by_tree(points, lambda tree: (tree, path_rules(tree, numbers))):
        path = []
        while node:
            path.append(rules[node])
            node = tree.parents[node]
        yield path[::-1]


class ContiguousPosition(CountingKernel):
    """This kernel counts only contiguous runs, so a path has at most `longest` features a rule."""

    def __init__(self, columns: Sequence[Point], decay: float, longest: int) -> None:
        self.decay, self.longest = decay, longest
        super().__init__(columns)

    def with_columns(self, columns: Sequence[Point]) -> Kernel:
        return ContiguousPosition(columns, self.decay, self.longest)

    def features(
        self, points: Sequence[Point], numbers: dict[Hashable, int]
    ) -> Iterator[tuple[Sequence[int], Sequence[float]]]:
        def runs_ending_at(tree: Tree) -> tuple[Tree, list[list[int]]]:
            rules, runs = path_rules(tree, numbers), [list[int]()]
            for rule, parent in zip(rules[1:], tree.parents[1:], strict=True):
                above = runs[parent][: self.longest - 1]
                runs.append([rule, *(number(numbers, ("run", run, rule)) for run in above)])
            return tree, runs

        weights = [self.decay ** (n + 1) for n in range(self.longest)]
        for (tree, runs), node in by_tree(points, runs_ending_at):
            own: list[int] = []
            values: list[float] = []
            while node:
                own += runs[node]
                values += weights[: len(runs[node])]
                node = tree.parents[node]
            yield own, values


class GappedPosition(Kernel):
    """This kernel allows gaps. It runs Lodhi's dynamic program over a trie of the columns' paths.

    Paths with a common prefix share its cells, so a pair of points costs about `longest` steps.
    """

    def __init__(self, columns: Sequence[Point], decay: float, longest: int) -> None:
        super().__init__(columns)
        self.decay, self.longest = decay, longest
        self.numbers: dict[Hashable, int] = {}
        trie: dict[tuple[int, int], int] = {(0, -1): 0}
        ends = []
        for path in _paths(columns, self.numbers):
            state = 0
            for rule in path:
                state = trie.setdefault((state, rule), len(trie))
            ends.append(state)
        parents, rules = np.array(list(trie), np.int32).T
        self.trie = (parents.astype(np.uint32), rules.copy(), np.array(ends, np.uint32))

    def with_columns(self, columns: Sequence[Point]) -> Kernel:
        return GappedPosition(columns, self.decay, self.longest)

    def filler(self, rows: Sequence[Point], gram: NDArray[Any]) -> Filler:
        paths = list(_paths(rows, dict(self.numbers)))
        starts = np.cumsum([0, *map(len, paths)])
        rules = np.array([rule for path in paths for rule in path], np.int32)
        decay, longest = np.float32(self.decay), self.longest
        return lambda start, stop: _gapped(
            rules, starts[start : stop + 1], self.trie, decay, longest, gram[start:stop]
        )


@njit(nogil=True, cache=True)
def _gapped(
    rules: RuleIds, starts: Any, trie: Any, decay: np.float32, longest: int, gram: Gram
) -> None:
    """Fill `gram` with the gapped string kernel between each row's path and each column's.

    For the first `depth` rules of a row and a state v of the trie, with n counting from 0:

    ending[n, v]       = [the rules match] · decay² · before[depth - 1, n - 1, parent(v)]
    before[depth, n, v] = Σ ending over both paths so far, times decay for each later rule
    total[depth, v]     = Σ ending over both paths so far, and over n
    """
    parents, labels, ends = trie
    deepest, states = (starts[1:] - starts[:-1]).max(), len(parents)
    before = np.zeros((deepest + 1, longest - 1, states), np.float32)
    total = np.zeros((deepest + 1, states), np.float32)
    along, summed = np.zeros(states, np.float32), np.zeros(states, np.float32)
    held = rules[:0]
    for row in range(len(gram)):
        path, shared = rules[starts[row] : starts[row + 1]], 0
        while shared < min(len(path), len(held)) and path[shared] == held[shared]:
            shared += 1
        for depth in range(shared, len(path)):
            matches = np.flatnonzero(labels == path[depth])
            summed[:] = 0
            for n in range(min(longest, depth + 1)):
                along[:] = 0
                for m in matches:
                    along[m] = decay * decay * (before[depth, n - 1, parents[m]] if n else 1)
                    summed[m] += along[m]
                if n < longest - 1:
                    earlier, later = before[depth, n], before[depth + 1, n]
                    for v in range(states):
                        along[v] += decay * along[parents[v]]
                        later[v] = decay * earlier[v] + along[v]
            earlier, later = total[depth], total[depth + 1]
            for v in range(states):
                summed[v] += summed[parents[v]]
                later[v] = earlier[v] + summed[v]
        held, last = path, total[len(path)]
        for column in range(len(ends)):
            gram[row, column] = last[ends[column]]
