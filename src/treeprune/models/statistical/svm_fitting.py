"""Fit a node classifier: tune it, cross-validate it, and calibrate it (sections 4.4 and 4.5)."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from joblib import cpu_count
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from treeprune.kernels.base import Gram, Point
from treeprune.kernels.features import Scales
from treeprune.models.statistical.svm import MixedKernel, Mixture, NodeClassifier

FOLDS = 10
GRIDS = {
    "alpha": (0.1, 0.3, 1.0, 3.0),
    "beta": (0.1, 0.3, 1.0, 3.0),
    "gamma": (0.01, 0.03, 0.1, 0.3),
    "c": (0.1, 0.3, 1.0, 3.0),
}
_MAX_PARALLEL_POINTS = 8000
"""Folds run in parallel up to this many points, since each fold copies the Gram matrix."""

SentenceNodes = Sequence[tuple[Point, bool]]
"""These are the labelled nodes of one sentence or document. They always share a fold."""


@dataclass(frozen=True)
class Sample:
    points: list[Point]
    labels: NDArray[np.bool_]
    folds: NDArray[np.int64]

    @classmethod
    def of(
        cls, groups: Sequence[SentenceNodes], most: int | None = None, seed: int = 0
    ) -> "Sample":
        """Draw whole groups at random, up to `most` points. Only the last may be cut short."""
        shuffled = random.Random(seed).sample(list(groups), len(groups))
        rows = [(*pair, n % FOLDS) for n, group in enumerate(shuffled) for pair in group][:most]
        points, labels, folds = zip(*rows, strict=True)
        return cls(list(points), np.array(labels), np.array(folds))

    def accuracy(self, guesses: Any) -> float:
        return float(100 * (self.labels == guesses).mean())


def _submatrix(
    gram: Gram, rows: NDArray[np.int64], columns: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Copy part of a Gram matrix as float64 for libsvm, row by row to avoid a third copy."""
    part = np.empty((len(rows), len(columns)))
    for target, row in zip(part, rows, strict=True):
        target[:] = gram[row].take(columns)
    return part


def _fit_svm(gram: Gram, labels: Any, rows: Any, c: float) -> tuple[Any, Any, float]:
    """Fit an SVM. Return the support vectors' positions, their coefficients and the intercept."""
    if len(set(labels[rows])) < 2:
        return rows[:0], np.zeros(0), 1.0 if labels[rows].any() else -1.0
    svm = SVC(C=c, kernel="precomputed").fit(_submatrix(gram, rows, rows), labels[rows])
    return rows[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0])


def held_out_decisions(gram: Gram, sample: Sample, c: float) -> NDArray[np.float64]:
    """Return each point's decision value from the SVM that was not trained on its fold."""
    decisions = np.zeros(len(gram))

    def decide(fold: int) -> None:
        own, others = np.flatnonzero(sample.folds == fold), np.flatnonzero(sample.folds != fold)
        support, coefficients, intercept = _fit_svm(gram, sample.labels, others, c)
        decisions[own] = _submatrix(gram, own, support) @ coefficients + intercept

    with ThreadPoolExecutor(
        min(cpu_count(), 8) if len(gram) <= _MAX_PARALLEL_POINTS else 1
    ) as pool:
        list(pool.map(decide, np.unique(sample.folds)))
    return decisions


def search_parameters(mixture: Mixture, sample: Sample, scales: Scales) -> Mixture:
    """Choose each parameter in turn by cross-validation, in two rounds."""

    @cache
    def gram(name: str, gamma: float) -> Gram:
        alone = replace(mixture, kernels=(name,), alpha=1.0, beta=1.0, gamma=gamma)
        return MixedKernel(alone, sample.points, scales).gram(sample.points)

    @cache
    def accuracy(own: Mixture) -> float:
        parts = [own.weight(n) * gram(n, own.gamma * (n == "global")) for n in own.kernels]
        return sample.accuracy(held_out_decisions(np.sum(parts, axis=0), sample, own.c) > 0)

    # With only one kernel, its weight would merely rescale C.
    names = [*["alpha", "beta"] * (len(mixture.kernels) > 1)]
    names += [*["gamma"] * ("global" in mixture.kernels), "c"]
    for name in 2 * names:
        changes: list[dict[str, Any]] = [{name: value} for value in GRIDS[name]]
        mixture = max([mixture, *(replace(mixture, **each) for each in changes)], key=accuracy)
    return mixture


def platt_sigmoid(decisions: Any, labels: NDArray[np.bool_]) -> tuple[float, float]:
    """Fit Platt scaling as Lin, Lin and Weng do: on softened targets, by Newton's method."""
    positives, negatives = labels.sum(), (~labels).sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    solver = "newton-cholesky" if np.ptp(decisions) else "lbfgs"
    model = LogisticRegression(C=np.inf, solver=solver, tol=1e-8).fit(
        np.tile(decisions, 2)[:, None],
        np.repeat([1, 0], len(labels)),
        sample_weight=np.concatenate([targets, 1 - targets]),
    )
    return float(model.coef_[0, 0]), float(model.intercept_[0])


def fit_classifier(
    mixture: Mixture, sample: Sample, search: Sample
) -> tuple[NodeClassifier, dict[str, float]]:
    """Fit a classifier, and return it with its accuracy in training and in cross-validation."""
    scales = Scales.of(sample.points)
    mixture = search_parameters(mixture, search, scales)
    gram = MixedKernel(mixture, sample.points, scales).gram(sample.points)
    held_out = held_out_decisions(gram, sample, mixture.c)
    support, coefficients, intercept = _fit_svm(
        gram, sample.labels, np.arange(len(gram)), mixture.c
    )
    weights = np.zeros(len(gram), np.float32)
    weights[support] = coefficients
    order = np.argsort(support)
    classifier = NodeClassifier(
        mixture,
        scales,
        [sample.points[n] for n in support[order]],
        coefficients[order].tolist(),
        intercept,
        platt_sigmoid(held_out, sample.labels),
    )
    return classifier, {
        "training": sample.accuracy(gram @ weights + intercept > 0),
        "cross_validation": sample.accuracy(held_out > 0),
    }


def majority_guesses(sample: Sample, points: Sequence[Point], *, by_tag: bool) -> list[bool]:
    """Predict the sample's majority label, either overall or among the nodes with the same tag."""
    votes: dict[str, Counter[bool]] = defaultdict(Counter)
    for (tree, node), label in zip(sample.points, sample.labels.tolist(), strict=True):
        votes[tree.labels[node]][label] += 1
    majority = bool(sample.labels.mean() >= 0.5)
    best = {tag: own[True] > own[False] for tag, own in votes.items() if own[True] != own[False]}
    return [best.get(tree.labels[node], majority) if by_tag else majority for tree, node in points]
