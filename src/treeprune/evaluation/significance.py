"""Bootstrap intervals and paired permutation tests, for means over test sentences.

Each function takes many rows of per-sentence scores and resamples them together. A resample is a
weight for each sentence, so one matrix product gives every row's mean, and a whole sweep costs
little more than one system.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Key = TypeVar("Key", bound=Hashable)
Doubles = NDArray[np.float64]

_SEED = 0
_WEIGHTS_AT_ONCE = 500_000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean and its 95% interval. One sentence alone gives no interval."""

    mean: float
    low: float | None
    high: float | None
    p: float | None = None
    """Only a difference between two systems has a p-value."""

    def __str__(self) -> str:
        style = ".1f" if self.p is None else "+z.2f"
        bounds = "" if self.low is None else f" [{self.low:{style}}, {self.high:{style}}]"
        return f"{self.mean:{style}}{bounds}" + ("" if self.p is None else f" p={self.p:.4f}")


def _resample_count(sentences: int) -> int:
    """With the observed sample these make round numbers. Very large test sets get fewer."""
    return 9999 if sentences <= 10_000 else 999


def estimate_means(
    scores: Mapping[Key, ArrayLike], *, sentences: Sequence[str] | None = None
) -> dict[Key, Estimate]:
    """Give the mean of each row of scores a percentile bootstrap interval.

    `sentences` names each column's sentence. The columns of one sentence, such as one for each
    annotator, are not independent, so they are resampled together.
    """
    totals, sizes = _by_sentence(scores, sentences)
    bounds = _bounds(totals, sizes) if len(sizes) > 1 else [(None, None)] * len(totals)
    return {
        key: Estimate(float(row.sum() / sizes.sum()), low, high)
        for key, row, (low, high) in zip(scores, totals, bounds, strict=True)
    }


def estimate_differences(
    differences: Mapping[Key, ArrayLike], *, sentences: Sequence[str] | None = None
) -> dict[Key, Estimate]:
    """`estimate_means` of B − A on each sentence, with a two-sided paired permutation p-value."""
    totals, sizes = _by_sentence(differences, sentences)
    p_values = _p_values(totals) if len(sizes) > 1 else [1.0] * len(totals)
    estimates = estimate_means(differences, sentences=sentences)
    return {
        key: replace(estimate, p=p)
        for (key, estimate), p in zip(estimates.items(), p_values, strict=True)
    }


def _by_sentence(
    scores: Mapping[Key, ArrayLike], sentences: Sequence[str] | None
) -> tuple[Doubles, Doubles]:
    """Each sentence's total score, [rows, sentences], and its number of columns, [sentences]."""
    rows = np.array(list(scores.values()), dtype=np.float64)
    if sentences is None:
        return rows, np.ones(rows.shape[1])
    # Sorted, so that the order of a file's rows does not move an interval.
    numbers = {sentence: number for number, sentence in enumerate(sorted(set(sentences)))}
    owners = [numbers[sentence] for sentence in sentences]
    totals = np.array([np.bincount(owners, weights=row) for row in rows], dtype=np.float64)
    return totals, np.bincount(owners).astype(np.float64)


def _bounds(totals: Doubles, sizes: Doubles) -> list[tuple[float | None, float | None]]:
    # Slow to import, and `train` prints its tables without it.
    from scipy.stats import bootstrap

    size = len(sizes)

    def means(drawn: NDArray[np.int64], axis: int) -> Doubles:
        """drawn is [resamples, sentences] of indices; the result is [rows, resamples]."""
        # scipy 1.17 hands the indices over as floats.
        counts = np.apply_along_axis(np.bincount, axis, drawn.astype(np.intp), minlength=size)
        weights = counts.T.astype(np.float64)
        return np.asarray(totals @ weights / (sizes @ weights))

    result = bootstrap((np.arange(size),), means, method="percentile", **_sampling(size))
    low, high = result.confidence_interval
    return list(zip(low.tolist(), high.tolist(), strict=True))


def _p_values(rows: Doubles) -> list[float]:
    """Swapping two systems' outputs for a sentence flips the sign of its difference."""
    from scipy.stats import permutation_test

    size = rows.shape[1]

    def distances(signs: Doubles, axis: int) -> Doubles:
        """signs is [resamples, sentences]; the result is [resamples, rows]."""
        # Rounded, so that means that tie on paper tie here too.
        return np.asarray(np.abs(signs @ rows.T / size).round(9))

    result = permutation_test(
        (np.ones(size),),
        distances,
        permutation_type="samples",
        alternative="greater",
        **_sampling(size),
    )
    return [float(p) for p in result.pvalue]


def _sampling(size: int) -> dict[str, object]:
    return {
        "vectorized": True,
        "n_resamples": _resample_count(size),
        "batch": max(_WEIGHTS_AT_ONCE // size, 1),
        # The name `rng` needs scipy 1.15.
        "random_state": np.random.default_rng(_SEED),
    }
