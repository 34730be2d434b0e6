"""How length and F1 move with the threshold, and the threshold that meets a target."""

import math
from collections.abc import Sequence
from itertools import compress
from statistics import fmean

import numpy as np

from treeprune.corpora.corpus import Example
from treeprune.evaluation.metrics import bag_f1

Scores = Sequence[Sequence[float]]
"""A probability for each word of each sentence."""

GRID = tuple(step / 20 for step in range(1, 20))
_NEAREST_END = 1e-6


def rate_curve(examples: Sequence[Example], scores: Scores) -> list[dict[str, float]]:
    pairs = [(example.source, example.reference) for example in examples]
    curve = []
    for threshold in GRID:
        rates, f1s = [], []
        for (source, reference), row in zip(pairs, scores, strict=True):
            output = list(compress(source, (score >= threshold for score in row)))
            rates.append(100 * len(output) / len(source))
            f1s.append(bag_f1(output, reference))
        curve.append({"threshold": threshold, "compression_rate": fmean(rates), "f1": fmean(f1s)})
    return curve


def threshold_for_rate(scores: Scores, rate: float) -> float:
    """The threshold that keeps most while the mean compression rate stays within `rate` percent."""
    words = np.concatenate(scores)
    shares = np.concatenate([np.full(len(row), 100 / len(row) / len(scores)) for row in scores])
    # Words of equal score stay or go together.
    levels, level_of = np.unique(-words, return_inverse=True)
    kept = int((np.bincount(level_of, shares).cumsum() <= rate + 1e-9).sum())
    bounds = [1.0, *-levels, 0.0]
    return float(np.clip((bounds[kept] + bounds[kept + 1]) / 2, _NEAREST_END, 1 - _NEAREST_END))


def tuned_threshold(examples: Sequence[Example], scores: Scores, target: float | str) -> float:
    """`target` is a rate in percent, `gold` for the references' rate, or `best_f1`."""
    if target == "best_f1":
        return max(rate_curve(examples, scores), key=lambda point: point["f1"])["threshold"]
    gold = 100 * fmean(fmean(example.keep) for example in examples)
    return threshold_for_rate(scores, gold if target == "gold" else float(target))


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))
