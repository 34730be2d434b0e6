"""Search the packed forest of a tree's prunings, with the language model inside the search.

The search sweeps the units from left to right along the lattice of the rules. A hypothesis is
all that later scores depend on: its state in the lattice, its size, its last two words, and the
nodes that stay and are still open. Equal ones merge, so a wide enough beam is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from treeprune.decoding.search.lattice import DROPPED, Lattice
from treeprune.models.statistical.ngrams import START, STOP
from treeprune.models.statistical.scores import NodeScores
from treeprune.trees.tree import Tree


class Candidate(NamedTuple):
    channel: float
    fluency: float
    words: int
    kept: int
    """Bit n is set if unit n stays."""


@dataclass(frozen=True)
class Stretch:
    """A stretch is a sequence of units that one lattice covers."""

    lattice: Lattice
    tokens: Sequence[range]
    """These are the positions of each unit's leaves."""
    costs: Sequence[Sequence[int]]
    """This is the size that each action adds for each unit, [units, actions]."""


@dataclass(frozen=True)
class PackedForest:
    tree: Tree
    scores: NodeScores
    words: Sequence[str | None]
    """This is each leaf as the language model spells it, or None if that model skips it."""
    fluency: Callable[[Sequence[str]], float]

    def search(
        self,
        stretches: Sequence[Stretch],
        *,
        most: int,
        beam: int,
        language_weight: float,
        word_bonus: float,
    ) -> list[Candidate]:
        """Return the prunings left at the end. The beam keeps `beam` hypotheses of each size."""
        nodes, fluency = _OpenNodes(self.tree, self.scores), cache(self.fluency)
        # This maps (state, size, history, open nodes) to (score, channel, fluency, words, kept).
        live: dict[Any, Any] = {(0, 0, (START,), 0): (0.0, 0.0, 0.0, 0, 0)}
        for unit, (tokens, costs, edges, to_go) in enumerate(_steps(stretches)):
            advance, following = cache(nodes.advancer(tokens)), dict[Any, Any]()
            unit_words = [word for n in tokens if (word := self.words[n])]

            @cache
            def score_words(
                history: tuple[str, ...], words: list[str] = unit_words
            ) -> tuple[Any, float]:
                gain = 0.0
                for word in words:
                    gain += fluency((*history, word))
                    history = (history[-1], word)
                return history, gain

            for (state, size, history, held), (_, channel, fluent, count, kept) in live.items():
                for after, action in edges.get(state, ()):
                    grown, stays = size + costs[action], action != DROPPED
                    if grown + to_go[after] > most:
                        continue
                    now_held, gain = advance(held, stays)
                    now_history, more = score_words(history) if stays else (history, 0.0)
                    a, b, n = channel + gain, fluent + more, count + stays * len(unit_words)
                    score = a + language_weight * b + word_bonus * n
                    key = (after, grown, now_history, now_held)
                    if key not in following or following[key][0] < score:
                        following[key] = (score, a, b, n, kept | stays << unit)
            live = _best_of_each_size(following, beam, cache(nodes.future_gain_from(tokens.stop)))
        return [
            Candidate(channel, fluent + fluency((*history, STOP)), count, kept)
            for (_, _, history, _), (_, channel, fluent, count, kept) in live.items()
            if kept
        ]


def _best_of_each_size(
    hypotheses: dict[Any, Any], beam: int, future_gain: Callable[[int], float]
) -> dict[Any, Any]:
    by_size: dict[int, list[Any]] = {}
    for key, value in hypotheses.items():
        by_size.setdefault(key[1], []).append((value[0] + future_gain(key[3]), key, value))
    best = (nlargest(beam, own, key=itemgetter(0)) for own in by_size.values())
    return {key: value for own in best for _, key, value in own}


Step = tuple[range, Sequence[int], dict[int, list[tuple[int, int]]], list[float]]


def _steps(stretches: Sequence[Stretch]) -> Iterator[Step]:
    """Yield each unit's leaves, its costs, its edges by state, and the sizes still to come.

    The last gives, for each state after the unit, the least size that finishing the stretch adds.
    """
    for stretch in stretches:
        edges, starts, state_starts = stretch.lattice
        steps: list[Step] = []
        to_go = [0.0]
        for unit in reversed(range(len(stretch.tokens))):
            costs, by_state = stretch.costs[unit], dict[int, list[tuple[int, int]]]()
            earlier = [np.inf] * (state_starts[unit] - state_starts[unit - 1] if unit else 1)
            for before, after, action in edges[starts[unit] : starts[unit + 1]].tolist():
                by_state.setdefault(before, []).append((after, action))
                earlier[before] = min(earlier[before], costs[action] + to_go[after])
            steps.append((stretch.tokens[unit], costs, by_state, to_go))
            to_go = earlier
        yield from reversed(steps)


class _OpenNodes:
    """This class updates and scores a hypothesis's open nodes, which are held as a bit set.

    The set has the kept nodes above the current token. If rules are scored, it also has their kept
    children.
    """

    def __init__(self, tree: Tree, scores: NodeScores) -> None:
        self.parents, self.scores = tree.parents, scores
        self.leaves, self.children = tree.leaves(), tree.children()
        self.rule = scores.rule and cache(scores.rule)
        self.closing: list[list[int]] = [[] for _ in self.leaves]
        for node, span in reversed(list(enumerate(tree.spans()))):
            self.closing[span.stop - 1].append(node)
        # `best` is the most that a node's subtree can add by its weights, and `later` is the most
        # that its later siblings can add.
        best, self.later = list(scores.weights), [0.0] * len(tree)
        for node in reversed(range(len(tree))):
            gain = 0.0
            for child in reversed(self.children[node]):
                self.later[child], gain = gain, gain + max(best[child], 0)
            best[node] += gain or max((best[child] for child in self.children[node]), default=0)

    def future_gain_from(self, token: int) -> Callable[[int], float]:
        """Return a function that estimates what the weights can still add from `token` on.

        A node's costs come before its gains. Without this estimate, the beam would lose the
        hypotheses that have just entered a node.
        """

        def future_gain(held: int) -> float:
            node, gain = self.leaves[token] if token < len(self.leaves) else -1, 0.0
            while node >= 0:
                gain = gain if held >> node & 1 else max(gain + self.scores.weights[node], 0)
                node, gain = self.parents[node], gain + self.later[node]
            return gain

        return future_gain

    def advancer(self, tokens: range) -> Callable[[int, bool], tuple[int, float]]:
        def advance(held: int, stays: bool) -> tuple[int, float]:
            gain = 0.0
            for token in tokens:
                node = self.leaves[token]
                while stays and node >= 0 and not held >> node & 1:
                    held, gain = held | 1 << node, gain + self.scores.weights[node]
                    node = self.parents[node]
                for node in self.closing[token]:
                    if not self.rule:
                        held &= ~(1 << node)
                    elif held >> node & 1 and (children := self.children[node]):
                        gain += self.rule(node, tuple(bool(held >> c & 1) for c in children))
                        held &= ~sum(1 << child for child in children)
            return held, gain

        return advance
