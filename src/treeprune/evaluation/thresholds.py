"""How length and F1 move with the threshold, and the threshold that meets a target."""

import math
from collections.abc import Sequence
from itertools import compress
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from treeprune.corpora.corpus import Example
from treeprune.evaluation.metrics import Tokens, bag_f1

Scores = Sequence[Sequence[float]]
"""A probability for each word of each sentence."""

GRID = tuple(step / 20 for step in range(1, 20))
_NEAREST_END = 1e-6


class ThresholdSweep:
    """A sweep gives the mean compression rate and F1 of some sentences at every threshold.

    Lowering the threshold adds words one by one. Each changes only its own sentence's F1, so
    the whole curve is a cumulative sum of those changes, and costs a few sorts.
    """

    def __init__(self, sources: Sequence[Tokens], keeps: Sequence[Sequence[bool]]) -> None:
        lengths = np.array([len(source) for source in sources])
        # A type is one spelling in one sentence: F1 does not ask which of its tokens stays.
        types: dict[tuple[int, str], int] = {}
        pairs = ((n, word) for n, source in enumerate(sources) for word in source)
        self._type = np.array([types.setdefault(pair, len(types)) for pair in pairs])
        self._sentence = np.repeat(np.arange(len(sources)), lengths)
        self._lengths, self._starts = lengths, lengths.cumsum() - lengths
        keep = np.concatenate(keeps).astype(float)
        self._in_reference = np.bincount(self._type, keep)
        self._reference_lengths = np.bincount(self._sentence, keep)

    def curve(self, scores: Scores) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the rates, from 0 to 100, and the F1 at each. Equal scores make one step."""
        flat, sentence = np.concatenate(scores), self._sentence
        # From here on, each sentence's words stand in the order in which they are added.
        order = np.lexsort((-flat, sentence))
        flat, types, starts = flat[order], self._type[order], self._starts[sentence]
        matches = _earlier_equals(types) < self._in_reference[types]
        total = matches.cumsum()
        shared, kept = total - (total - matches)[starts], np.arange(len(flat)) - starts + 1
        f1 = 200 * shared / (kept + self._reference_lengths[sentence])
        f1_of_nothing = 100.0 * (self._reference_lengths == 0)
        gains = f1 - np.where(kept == 1, f1_of_nothing[sentence], np.roll(f1, 1))

        level = np.unique(-flat, return_inverse=True)[1]
        rates = np.append(0, np.bincount(level, 100 / self._lengths[sentence])).cumsum()
        f1s = np.append(f1_of_nothing.sum(), np.bincount(level, gains)).cumsum()
        return rates / len(self._lengths), f1s / len(self._lengths)


def _earlier_equals(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """Count, for each value, how often it has occurred before."""
    order = np.argsort(values, kind="stable")
    counts = np.empty_like(values)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def rate_curve(examples: Sequence[Example], scores: Scores) -> list[dict[str, float]]:
    """Measure the thresholds of `GRID`. They lie too far apart to be joined into a line."""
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
