"""Intervals and paired tests for mean scores, which vary with the seed and with the test set.

Scores form a table of seeds by test rows, and rows come in independent units, such as documents.
As in the multi-bootstrap of Sellam and others (2022), both seeds and units count as samples. A
bootstrap of three seeds or ten documents is too narrow, so this leaves out one unit or one seed
at a time (the jackknife), and gives each of the two variances its own Student's t (Cochran and
Cox's rule):

    half-width² = t(units' freedom)² · units' variance + t(seeds' freedom)² · seeds' variance

With one seed and equal units this is the paired t-test. If only seeds vary, it is Welch's test.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Key = TypeVar("Key", bound=Hashable)
Doubles = NDArray[np.float64]

_ALPHA = 0.05
_ROUNDING = 1e-10
"""A mean or a standard error below this is only the rounding of floats."""
_SMALLEST_P = 1e-100


@dataclass(frozen=True, slots=True)
class Estimate:
    """An estimate is a mean and its 95% interval. One sentence alone gives no interval."""

    mean: float
    low: float | None
    high: float | None
    p: float | None = None
    """Only a difference between two systems has a p-value."""

    def __str__(self) -> str:
        style = ".1f" if self.p is None else "+z.2f"
        bounds = "" if self.low is None else f" [{self.low:{style}}, {self.high:{style}}]"
        if self.p is None:
            return f"{self.mean:{style}}{bounds}"
        return f"{self.mean:{style}}{bounds} " + (
            "p<0.0001" if self.p < 0.0001 else f"p={self.p:.4f}"
        )


@dataclass(frozen=True, slots=True)
class Difference(Estimate):
    """A difference has its `p` corrected for those that were tested with it."""

    p_uncorrected: float = 1.0


class _Variance(NamedTuple):
    """This is one independent part of a mean's variance, with its degrees of freedom."""

    size: float
    freedom: float


def estimate_means(
    scores: Mapping[Key, ArrayLike], *, units: Sequence[str] | None = None
) -> dict[Key, Estimate]:
    """Give the mean of each table of scores, [seeds, rows] or [rows], a 95% interval.

    `units` names each row's unit; by default each row is its own. Every row weighs the same.
    Where all scores are between 0 and 100, so is the interval.
    """
    tables = {key: _table(each) for key, each in scores.items()}
    if not tables:
        return {}
    test_set = _TestSet(units or range(next(iter(tables.values())).shape[1]))
    estimates = {}
    for key, table in tables.items():
        mean = float(table.mean())
        if test_set.count == 1:
            estimates[key] = Estimate(mean, None, None)
            continue
        margin = _margin(test_set.variances(table.mean(axis=0), [table]), _ALPHA)
        low, high = mean - margin, mean + margin
        if table.min() >= 0 and table.max() <= 100:
            low, high = max(low, 0.0), min(high, 100.0)
        estimates[key] = Estimate(mean, low, high)
    return estimates


def estimate_differences(
    pairs: Mapping[Key, tuple[ArrayLike, ArrayLike]], *, units: Sequence[str] | None = None
) -> dict[Key, Difference]:
    """Test B − A for each pair (A, B) of tables, and correct for their number by Holm's method.

    The two share their rows. Their seeds are independent, and may differ in number.
    """
    tables = {key: (_table(a), _table(b)) for key, (a, b) in pairs.items()}
    if not tables:
        return {}
    test_set = _TestSet(units or range(next(iter(tables.values()))[0].shape[1]))
    tests = [_test(a, b, test_set) for a, b in tables.values()]
    corrected = holm([p for *_, p in tests])
    return {
        key: Difference(mean, low, high, p, uncorrected)
        for key, (mean, low, high, uncorrected), p in zip(tables, tests, corrected, strict=True)
    }


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(scaled)
    return [min(float(p), 1.0) for p in corrected]


class _TestSet:
    """A test set knows which unit each row is in, and what share of the rows each unit has."""

    def __init__(self, units: Sequence[str] | range) -> None:
        _, self._owners, self._sizes = np.unique(units, return_inverse=True, return_counts=True)
        self._shares = self._sizes / self._sizes.sum()
        self.count = len(self._sizes)

    def variances(self, means: Doubles, tables: Sequence[Doubles]) -> list[_Variance]:
        """Split the variance of the mean of `means`, [rows], into the units' and the seeds' parts.

        `means` is a sum or a difference of the tables' means over seeds. Each is [seeds, rows].
        """
        of_units = self._jackknife(means)
        seeded = [table for table in tables if len(table) > 1]
        each = [_Variance(t.mean(axis=1).var(ddof=1) / len(t), len(t) - 1) for t in seeded]
        of_seeds = sum(part.size for part in each)
        # A seed's luck on one unit shows in both variances, and must count only once.
        of_both = sum(
            sum(map(self._jackknife, table - table.mean(axis=0))) / (len(table) * (len(table) - 1))
            for table in seeded
        )
        of_seeds_alone = of_seeds - min(of_both, of_units)
        parts = []
        if of_units > _ROUNDING**2:
            parts.append(_Variance(of_units, self._freedom()))
        if of_seeds_alone > _ROUNDING**2:
            welch = of_seeds**2 / sum(part.size**2 / part.freedom for part in each)
            parts.append(_Variance(of_seeds_alone, welch))
        return parts

    def _jackknife(self, scores: Doubles) -> float:
        """Estimate the variance of the mean of [rows] by how far leaving out each unit moves it."""
        totals = np.bincount(self._owners, weights=scores - scores.mean())
        moves = totals / (len(scores) - self._sizes)
        return float(moves @ moves) * (self.count - 1) / self.count

    def _freedom(self) -> float:
        """Give Bell and McCaffrey's degrees of freedom: units − 1, or fewer if sizes differ."""
        weights = self._shares**2 / (1 - self._shares)
        return float(1 / (self._shares @ self._shares + weights.sum() ** 2 - weights @ weights))


def _table(scores: ArrayLike) -> Doubles:
    return np.atleast_2d(np.asarray(scores, dtype=np.float64))


def _test(
    a: Doubles, b: Doubles, test_set: _TestSet
) -> tuple[float, float | None, float | None, float]:
    """Return B − A, its two bounds, and its two-sided p-value."""
    differences = b.mean(axis=0) - a.mean(axis=0)
    mean = float(differences.mean())
    if test_set.count == 1:
        return mean, None, None, 1.0
    # Tables that agree seed by seed are the same runs, not two samples of seeds.
    parts = [] if np.array_equal(a, b) else test_set.variances(differences, [a, b])
    margin = _margin(parts, _ALPHA)
    if abs(mean) < _ROUNDING:
        p = 1.0
    elif parts:
        p = _p_value(abs(mean), parts)
    else:
        # Every unit differs by the same amount. A t-test would give 0, so this is the sign test.
        p = 0.5 ** (test_set.count - 1)
    return mean, mean - margin, mean + margin, p


def _margin(parts: Sequence[_Variance], alpha: float) -> float:
    """Return half the width of the interval that misses the truth with a chance of `alpha`."""
    # Slow to import, and `train` prints its tables without it.
    from scipy.special import stdtrit

    return math.hypot(*(stdtrit(part.freedom, alpha / 2) * part.size**0.5 for part in parts))


def _p_value(distance: float, parts: Sequence[_Variance]) -> float:
    """Find the level at which the interval just reaches 0, so that the two always agree."""
    from scipy.optimize import brentq
    from scipy.special import stdtr

    def excess(log_p: float) -> float:
        return _margin(parts, math.exp(log_p)) - distance

    # It lies between the p-values of plain t-tests with each part's degrees of freedom.
    t = distance / sum(part.size for part in parts) ** 0.5
    ends = [math.log(max(2 * stdtr(part.freedom, -t), _SMALLEST_P)) for part in parts]
    low, high = min(ends), max(ends)
    if excess(low) <= 0:
        return math.exp(low)
    return math.exp(high if excess(high) >= 0 else brentq(excess, low, high))
