"""Fit a node classifier: search its parameters, cross-validate, and scale it (4.4 and 4.5)."""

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
_SIDE_BY_SIDE_UP_TO = 8000
"""Points. Each fold copies the Gram matrix, so larger ones take turns."""

SentenceNodes = Sequence[tuple[Point, bool]]
"""The labelled nodes of one sentence or document, which no fold may part."""


@dataclass(frozen=True)
class Sample:
    points: list[Point]
    labels: NDArray[np.bool_]
    folds: NDArray[np.int64]

    @classmethod
    def of(
        cls, groups: Sequence[SentenceNodes], most: int | None = None, seed: int = 0
    ) -> "Sample":
        """Whole groups at random. Only the last may be cut short."""
        shuffled = random.Random(seed).sample(list(groups), len(groups))
        rows = [(*pair, n % FOLDS) for n, group in enumerate(shuffled) for pair in group][:most]
        points, labels, folds = zip(*rows, strict=True)
        return cls(list(points), np.array(labels), np.array(folds))

    def accuracy(self, guesses: Any) -> float:
        return float(100 * (self.labels == guesses).mean())


def _part(gram: Gram, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> NDArray[np.float64]:
    """libsvm wants float64. Row by row, so that no third copy is made."""
    part = np.empty((len(rows), len(columns)))
    for target, row in zip(part, rows, strict=True):
        target[:] = gram[row].take(columns)
    return part


def _machine(gram: Gram, labels: Any, rows: Any, c: float) -> tuple[Any, Any, float]:
    """The support vectors' positions, their coefficients, and the intercept."""
    if len(set(labels[rows])) < 2:
        return rows[:0], np.zeros(0), 1.0 if labels[rows].any() else -1.0
    svm = SVC(C=c, kernel="precomputed").fit(_part(gram, rows, rows), labels[rows])
    return rows[svm.support_], svm.dual_coef_[0], float(svm.intercept_[0])


def held_out_decisions(gram: Gram, sample: Sample, c: float) -> NDArray[np.float64]:
    """Each point's decision by the machine that did not see its fold."""
    decisions = np.zeros(len(gram))

    def decide(fold: int) -> None:
        own, others = np.flatnonzero(sample.folds == fold), np.flatnonzero(sample.folds != fold)
        support, coefficients, intercept = _machine(gram, sample.labels, others, c)
        decisions[own] = _part(gram, own, support) @ coefficients + intercept

    with ThreadPoolExecutor(min(cpu_count(), 8) if len(gram) <= _SIDE_BY_SIDE_UP_TO else 1) as pool:
        list(pool.map(decide, np.unique(sample.folds)))
    return decisions


def searched(mixture: Mixture, sample: Sample, scales: Scales) -> Mixture:
    """Choose each parameter in turn by cross-validation, and then each once more."""

    @cache
    def gram(name: str, gamma: float) -> Gram:
        alone = replace(mixture, kernels=(name,), alpha=1.0, beta=1.0, gamma=gamma)
        return MixedKernel(alone, sample.points, scales).gram(sample.points)

    @cache
    def accuracy(own: Mixture) -> float:
        parts = [own.weight(n) * gram(n, own.gamma * (n == "global")) for n in own.kernels]
        return sample.accuracy(held_out_decisions(np.sum(parts, axis=0), sample, own.c) > 0)

    # Alone, a kernel's weight would only rescale C.
    names = [*["alpha", "beta"] * (len(mixture.kernels) > 1)]
    names += [*["gamma"] * ("global" in mixture.kernels), "c"]
    for name in 2 * names:
        changes: list[dict[str, Any]] = [{name: value} for value in GRIDS[name]]
        mixture = max([mixture, *(replace(mixture, **each) for each in changes)], key=accuracy)
    return mixture


def platt_sigmoid(decisions: Any, labels: NDArray[np.bool_]) -> tuple[float, float]:
    """Lin, Lin and Weng's form: Platt's softened targets, by Newton's method with line search."""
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
    """The classifier, with its accuracy in training and in cross-validation."""
    scales = Scales.of(sample.points)
    mixture = searched(mixture, search, scales)
    gram = MixedKernel(mixture, sample.points, scales).gram(sample.points)
    held_out = held_out_decisions(gram, sample, mixture.c)
    support, coefficients, intercept = _machine(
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


def counted_guesses(sample: Sample, points: Sequence[Point], *, by_tag: bool) -> list[bool]:
    """The commoner label in the sample: of all its nodes, or of those with the same tag."""
    votes: dict[str, Counter[bool]] = defaultdict(Counter)
    for (tree, node), label in zip(sample.points, sample.labels.tolist(), strict=True):
        votes[tree.labels[node]][label] += 1
    majority = bool(sample.labels.mean() >= 0.5)
    best = {tag: own[True] > own[False] for tag, own in votes.items() if own[True] != own[False]}
    return [best.get(tree.labels[node], majority) if by_tag else majority for tree, node in points]
