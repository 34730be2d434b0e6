"""Sums over the steps of an epoch or an evaluation, for each seed and across processes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from treeprune.evaluation.metrics import Comparison, MetricFunctions, corpus_metrics, shared_names


class Tally:
    """It holds a sum for each seed, such as of its loss, and its outputs. Seeds may drop out."""

    def __init__(self) -> None:
        self._losses: dict[tuple[int, ...], Tensor] = {}
        self._steps: dict[tuple[int, ...], int] = {}
        self._comparisons: dict[int, list[Comparison]] = {}

    def add(
        self, seeds: Sequence[int], losses: Tensor, outputs: Iterable[Iterable[Comparison]] = ()
    ) -> None:
        """`losses` is [seeds]. It stays on its device, so that a GPU never has to wait."""
        key = tuple(seeds)
        self._losses[key] = self._losses.get(key, 0) + losses.detach()
        self._steps[key] = self._steps.get(key, 0) + 1
        for seed, comparisons in zip(seeds, outputs, strict=False):
            self._comparisons.setdefault(seed, []).extend(comparisons)

    def means(self, processes: int) -> dict[int, float]:
        """Return each seed's mean over the steps. Every process must call this together."""
        totals = self._totals(processes)
        steps = {s: sum(n for key, n in self._steps.items() if s in key) for s in totals}
        return {seed: total / steps[seed] for seed, total in totals.items()}

    def metrics(self, processes: int, more: MetricFunctions) -> dict[int, dict[str, float]]:
        """Return each seed's loss for a word and its metrics, with each sentence counted once."""
        totals, parts = self._totals(processes), _gathered(self._comparisons, processes)
        results = {}
        for seed, total in totals.items():
            comparisons = list(chain.from_iterable(part.get(seed, ()) for part in parts))
            words = sum(len(comparison.source) for comparison in comparisons)
            results[seed] = {"loss": total / words} | corpus_metrics(comparisons, more)
        return results

    def _totals(self, processes: int) -> dict[int, float]:
        own = [
            pair
            for seeds, sums in self._losses.items()
            for pair in zip(seeds, sums.tolist(), strict=True)
        ]
        totals: dict[int, float] = {}
        for seed, loss in chain.from_iterable(_gathered(own, processes)):
            totals[seed] = totals.get(seed, 0) + loss
        return totals


def logged_values(
    split: str, results: Mapping[int, Mapping[str, float]], averaged: Sequence[Mapping[str, float]]
) -> dict[str, float]:
    """Name each seed's results seed_N/SPLIT/METRIC, and the means of `averaged` SPLIT/METRIC."""
    names = shared_names(averaged)
    values = {f"{split}/{name}": fmean(row[name] for row in averaged) for name in names}
    for seed, metrics in results.items():
        values |= {f"seed_{seed}/{split}/{name}": value for name, value in metrics.items()}
    return values


def _gathered(own: Any, processes: int) -> list[Any]:
    parts = [own] * processes
    if processes > 1:
        # The collective writes into tensors, which inference mode would make read-only.
        with torch.inference_mode(False):
            torch.distributed.all_gather_object(parts, own)
    return parts
