"""Tune a statistical system's search on validation: its language weight and its word bonus."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from statistics import fmean

import numpy as np

from treeprune.corpora.corpus import Example
from treeprune.decoding.headlines import best_headline
from treeprune.decoding.systems import (
    LONGEST_SEARCH,
    headline_candidates,
    sentence_candidates,
)
from treeprune.evaluation.metrics import bag_f1
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge
from treeprune.models.statistical.system import Search, System

LANGUAGE_WEIGHTS = (0.0, 0.1, 0.2, 0.4, 0.7, 1.0)
HEADLINE_BONUSES = (0.0, 0.5, 1.0, 2.0, 4.0)
SENTENCE_BONUSES = np.arange(-6, 6, 0.05)


def tuned_for_headlines(system: System, examples: Sequence[Example]) -> Search:
    """Search once, and rank the same candidates under each pair of weights."""
    scores = system.channel.score([example.tree for example in examples])
    options = [
        list(headline_candidates(system, example.article, own, HEADLINE_BYTES))
        for example, own in zip(examples, scores, strict=True)
        if example.article
    ]

    def recall(search: Search) -> float:
        texts = [best_headline(each.best(search) for each in own).text for own in options]
        rouge = mean_rouge(texts, [example.headlines for example in examples])
        return rouge["rouge_1"] + rouge["rouge_2"]

    grid = [
        replace(system.search, language_weight=weight, word_bonus=bonus)
        for weight in LANGUAGE_WEIGHTS
        for bonus in HEADLINE_BONUSES
    ]
    return max(grid, key=recall)


def tuned_for_sentences(system: System, examples: Sequence[Example], target: float | str) -> Search:
    """Take the best weight at the references' lengths, and the bonus that meets the target."""
    examples = [example for example in examples if len(example.keep) <= LONGEST_SEARCH]
    if not examples:
        return system.search
    tables = []
    for example, scores in zip(
        examples, system.channel.score([e.tree for e in examples]), strict=True
    ):
        source, reference, rows = example.source, example.reference, []
        for each in sentence_candidates(system, example.tree, scores):
            output = list(compress(source, (each.kept >> n & 1 for n in range(len(source)))))
            rate, miss = 100 * len(output) / len(source), abs(len(output) - len(reference))
            rows.append((*each[:3], miss, bag_f1(output, reference), rate))
        tables.append(np.array(rows))

    def outcome(weight: float, bonus: float = 0, per_miss: float = 0) -> Sequence[float]:
        """Return the mean F1 and rate."""
        best = [own[(own[:, :4] @ [1, weight, bonus, -per_miss]).argmax(), 4:] for own in tables]
        return list(np.mean(best, axis=0))

    weight = max(LANGUAGE_WEIGHTS, key=lambda weight: outcome(weight, per_miss=1e6)[0])
    outcomes = {round(float(bonus), 2): outcome(weight, bonus) for bonus in SENTENCE_BONUSES}
    if target == "best_f1":
        bonus = max(outcomes, key=lambda bonus: outcomes[bonus][0])
    else:
        gold = 100 * fmean(fmean(example.keep) for example in examples)
        rate = gold if target == "gold" else float(target)
        bonus = min(outcomes, key=lambda bonus: abs(outcomes[bonus][1] - rate))
    return replace(system.search, language_weight=weight, word_bonus=bonus)
