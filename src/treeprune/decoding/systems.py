"""Decode with a channel and a language model: a sentence's compression, or a headline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from treeprune.decoding.headlines import Headline, HeadlineLimit, Line, best_headline, build_line
from treeprune.decoding.rules.rule import Priority
from treeprune.decoding.search.forest import Candidate, PackedForest, Stretch
from treeprune.decoding.search.lattice import build_lattice
from treeprune.decoding.search.pruner import Pruner
from treeprune.decoding.units import Role
from treeprune.models.scorer import Hint, Prediction, Scorer, at_threshold
from treeprune.models.statistical.scores import NodeScores, sentence_roots
from treeprune.models.statistical.system import Search, System, read_system, write_system
from treeprune.models.storage import Kind
from treeprune.registry import register
from treeprune.text.opening import ParsedArticle
from treeprune.trees.discourse import has_discourse, ungraft
from treeprune.trees.tree import Tree

LONGEST_SEARCH = 200
"""A sentence with more tokens than this is ranked by the channel alone."""


def total(candidate: Candidate, search: Search) -> float:
    fluency = search.language_weight * candidate.fluency
    return candidate.channel + fluency + search.word_bonus * candidate.words


def _search(
    system: System, forest: PackedForest, stretches: Sequence[Stretch], most: int
) -> list[Candidate]:
    own = system.search
    weights = {"language_weight": own.language_weight, "word_bonus": own.word_bonus}
    return forest.search(stretches, most=most, beam=own.beam, **weights)


def sentence_candidates(system: System, tree: Tree, scores: NodeScores) -> list[Candidate]:
    """Find the best prunings of every length in tokens. Bit n of a candidate is token n."""
    words = [system.language.known(word) for word in tree.words()]
    lattice = build_lattice([Role.WORD] * len(words), [])
    assert lattice is not None
    tokens = [range(n, n + 1) for n in range(len(words))]
    stretch = Stretch(lattice, tokens, [(0, 1, 1, 1)] * len(words))
    return _search(
        system, PackedForest(tree, scores, words, system.language.fluency), [stretch], len(words)
    )


class SystemScorer(Scorer):
    """The best pruning's words score at least 0.5, and the rest are ranked by their posteriors."""

    kind = "statistical"
    reads_rate = True

    def __init__(self, system: System) -> None:
        super().__init__()
        self.system = system
        # Testing asks about the same trees thrice: freely, at given lengths, and for headlines.
        self._scores = lru_cache(1)(system.channel.score)
        self._options = lru_cache(1)(self._search_all)

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def predict(
        self, trees: Sequence[Tree], hints: Sequence[Hint] | None = None
    ) -> list[Prediction]:
        key, found = tuple(trees), []
        parts = (trees, self._scores(key), self._options(key), hints or [Hint()] * len(trees))
        for tree, scores, options, hint in zip(*parts, strict=True):
            words = tree.words()
            ranked = options and self._ranked(len(words), options, hint.rate)
            found.append(at_threshold(words, ranked or scores.word_probabilities(tree)))
        return found

    def headlines(self, articles: Sequence[ParsedArticle], max_bytes: int) -> list[Headline]:
        scores, system = self._scores(tuple(article.tree for article in articles)), self.system
        options = (
            headline_candidates(system, *own, max_bytes)
            for own in zip(articles, scores, strict=True)
        )
        return [best_headline(each.best(system.search) for each in own) for own in options]

    def _search_all(self, trees: tuple[Tree, ...]) -> list[list[Candidate]]:
        """A document's words, and a very long sentence's, are ranked by the channel alone."""
        return [
            []
            if has_discourse(tree) or len(tree.leaves()) > LONGEST_SEARCH
            else sentence_candidates(self.system, tree, scores)
            for tree, scores in zip(trees, self._scores(trees), strict=True)
        ]

    def _ranked(self, length: int, found: Sequence[Candidate], rate: float | None) -> list[float]:
        totals = np.array([total(candidate, self.system.search) for candidate in found])
        kept = np.array([[each.kept >> n & 1 for n in range(length)] for each in found])
        fits = True if rate is None else kept.sum(axis=1) == max(1, round(rate * length))
        best = kept[np.where(fits, totals, -np.inf).argmax()]
        return list((0.501 * best + 0.499 * softmax(totals) @ kept).tolist())


@register("kind", SystemScorer.kind)
class StatisticalKind(Kind[SystemScorer]):
    version = 1

    def save(self, folder: Path, model: SystemScorer, position: int) -> dict[str, Any]:
        return write_system(folder, model.system)

    def load(self, folder: Path, config: dict[str, Any]) -> SystemScorer:
        return SystemScorer(read_system(folder, config))


@dataclass(frozen=True)
class HeadlineCandidates:
    """The candidates for a headline from some of an article's sentences."""

    line: Line
    pruner: Pruner
    candidates: Sequence[Candidate]

    def best(self, search: Search) -> Headline:
        units = range(len(self.pruner.units))
        best = max(self.candidates, key=lambda each: total(each, search), default=None)
        kept = [bool(best and best.kept >> n & 1) for n in units]
        return self.line.headline(self.pruner, kept, total(best, search) if best else 0.0)


def headline_candidates(
    system: System, article: ParsedArticle, scores: NodeScores, max_bytes: int
) -> Iterator[HeadlineCandidates]:
    """Search the sentences that the discourse favours: with the rules, each of them alone."""
    _, trees = ungraft(article.tree)
    down = [1.0]
    for node in range(1, len(article.tree)):
        down.append(down[article.tree.parents[node]] * scores.staying[node])
    chances = [down[root] for root in sentence_roots(article.tree)]
    likeliest = sorted(range(len(trees)), key=lambda n: -chances[n])[: system.search.sentences]
    constraints, probabilities = system.search.constraints, scores.word_probabilities(article.tree)
    for chosen in [[n] for n in sorted(likeliest)] if constraints else [sorted(likeliest)]:
        line = build_line(article, trees, chosen, probabilities)
        pruner = Pruner(line.document, keep=(), constraints=constraints)
        forest = _forest_of(system, article.tree, scores, line)
        goal, priorities = HeadlineLimit(max_bytes), list(Priority) if constraints else []
        while True:
            stretches = [
                Stretch(
                    passage.lattice(frozenset(priorities)),
                    [unit.tokens for unit in passage.units],
                    [(0, *goal.costs(unit, passage)) for unit in passage.units],
                )
                for passage in pruner.passages
            ]
            found = [c for c in _search(system, forest, stretches, goal.allowance(1)) if c.words]
            if found or not priorities:
                break
            priorities.pop()
        yield HeadlineCandidates(line, pruner, found)


def _forest_of(system: System, tree: Tree, scores: NodeScores, line: Line) -> PackedForest:
    """Build the forest of the prunings that keep nothing outside the line."""
    inside = set(line.positions)
    keep = [position in inside for position in range(line.total)]
    is_left = tree.kept_nodes(keep)
    nodes, children = list(compress(range(len(tree)), is_left)), tree.children()
    own = NodeScores([scores.weights[n] for n in nodes], [scores.staying[n] for n in nodes])
    if whole_rule := scores.rule:

        def rule(node: int, kept: tuple[bool, ...]) -> float:
            choices = iter(kept)
            below = children[nodes[node]]
            return whole_rule(nodes[node], tuple(is_left[c] and next(choices) for c in below))

        own = replace(own, rule=rule)
    pruned = tree.pruned(keep)
    words = [system.language.known(w) if any(map(str.isalnum, w)) else None for w in pruned.words()]
    return PackedForest(pruned, own, words, system.language.fluency)
