"""Divide one size allowance among the passages, in near-linear time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

GainCurve = NDArray[np.float64]
"""A curve holds a passage's best gain at each size, or -inf where no pruning has that size."""

EXACT_ALLOWANCE = 400
"""This much of an allowance is allocated exactly, and the rest greedily."""


def allocate_sizes(curves: Sequence[GainCurve], allowance: int) -> list[int] | None:
    """Choose each passage's size, or return None if even the smallest sizes don't fit."""
    options = [np.flatnonzero(curve > -np.inf) for curve in curves]
    if not all(map(len, options)):
        return None
    sizes = [int(possible[0]) for possible in options]
    spare = allowance - sum(sizes)
    if spare < 0:
        return None
    if spare > EXACT_ALLOWANCE and len(curves) > 1:
        steps = [(*step, n) for n, curve in enumerate(curves) for step in _hull_steps(curve)]
        for slope, start, stop, n in sorted(steps, key=lambda step: -step[0]):
            if slope > 0 and sizes[n] == start and spare - (stop - start) >= EXACT_ALLOWANCE:
                sizes[n], spare = stop, spare - (stop - start)
    return _spend_spare(curves, sizes, spare)


def _hull_steps(curve: GainCurve) -> Iterator[tuple[float, int, int]]:
    """Yield the slope and the two ends of each edge of the curve's upper convex hull."""
    gains = curve.tolist()

    def slope(start: int, stop: int) -> float:
        return float(gains[stop] - gains[start]) / (stop - start)

    hull: list[int] = []
    for size in np.flatnonzero(curve > -np.inf).tolist():
        while len(hull) > 1 and slope(hull[-2], hull[-1]) < slope(hull[-1], size):
            hull.pop()
        hull.append(size)
    for start, stop in pairwise(hull):
        yield slope(start, stop), start, stop


def _spend_spare(curves: Sequence[GainCurve], sizes: list[int], spare: int) -> list[int]:
    """Spend the spare allowance on top of `sizes`. This is a multiple-choice knapsack problem."""
    spare = min(spare, sum(len(c) - 1 - size for c, size in zip(curves, sizes, strict=True)))
    best, choices = np.zeros(spare + 1), []
    for curve, size in zip(curves, sizes, strict=True):
        gains = curve[size : size + spare + 1] - curve[size]
        before, choice = best.copy(), np.zeros(spare + 1, np.int32)
        # A larger size is worth trying only if it beats every smaller one.
        for extra in 1 + np.flatnonzero(gains[1:] > np.maximum.accumulate(gains)[:-1]):
            candidate = before[:-extra] + gains[extra]
            choice[extra:][candidate > best[extra:]] = extra
            np.maximum(best[extra:], candidate, out=best[extra:])
        choices.append(choice)
    for n in reversed(range(len(sizes))):
        spent = int(choices[n][spare])
        sizes[n], spare = sizes[n] + spent, spare - spent
    return sizes
