"""The metrics: each a mean over sentences, in percent, on tokens with punctuation."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from rapidfuzz.distance import Levenshtein

from treeprune.errors import InputError
from treeprune.keys import arguments
from treeprune.registry import METRICS, register

Tokens = Sequence[str]
# Runs that keep their last epoch still need an order among their seeds.
_RANKED_BY = {"last": "f1_at_gold_length"}


@dataclass(frozen=True, slots=True)
class Comparison:
    """One output stands beside its source and its reference, each as a list of tokens."""

    source: Tokens
    reference: Tokens
    output: Tokens
    reference_keep: Sequence[bool] | None = None
    output_keep: Sequence[bool] | None = None
    output_at_gold_length: Tokens | None = None


MetricFunctions = Mapping[str, Callable[[Comparison], float | None]]


def bag_f1(output: Tokens, reference: Tokens) -> float:
    if not output and not reference:
        return 100.0
    shared = (Counter(output) & Counter(reference)).total()
    return 200 * shared / (len(output) + len(reference))


def _edits(pair: Comparison) -> int:
    return Levenshtein.distance(list(pair.output), list(pair.reference))


@register("metric", "accuracy")
def _accuracy(pair: Comparison) -> float:
    return 100 * (1 - _edits(pair) / len(pair.source))


@register("metric", "ssa")
def _simple_string_accuracy(pair: Comparison) -> float:
    # An empty reference counts as one token long, so that its score is finite.
    return 100 * (1 - _edits(pair) / max(len(pair.reference), 1))


@register("metric", "f1")
def _f1(pair: Comparison) -> float:
    return bag_f1(pair.output, pair.reference)


@register("metric", "compression_rate")
def _compression_rate(pair: Comparison) -> float:
    return 100 * len(pair.output) / len(pair.source)


@register("metric", "gold_compression_rate")
def _gold_compression_rate(pair: Comparison) -> float:
    return 100 * len(pair.reference) / len(pair.source)


@register("metric", "label_accuracy")
def _label_accuracy(pair: Comparison) -> float | None:
    if pair.output_keep is None or pair.reference_keep is None:
        return None
    right = sum(a == b for a, b in zip(pair.output_keep, pair.reference_keep, strict=True))
    return 100 * right / len(pair.source)


@register("metric", "f1_at_gold_length")
def _f1_at_gold_length(pair: Comparison) -> float | None:
    fitted = pair.output_at_gold_length
    return None if fitted is None else bag_f1(fitted, pair.reference)


def find_metrics(chosen: Mapping[str, Mapping[str, Any]]) -> MetricFunctions:
    """Look metrics up by name, and give each the values of its keys. A class is made once."""
    functions = {}
    for name, keys in chosen.items():
        metric, own = METRICS[name], arguments(METRICS, name, keys)
        functions[name] = metric(**own) if isinstance(metric, type) else partial(metric, **own)
    return functions


_ALWAYS: MetricFunctions = {name: METRICS[name] for name in METRICS.built_in}
STANDARD_METRICS = (*_ALWAYS, "t")


def sentence_metrics(pair: Comparison, more: MetricFunctions | None = None) -> dict[str, float]:
    """Score one sentence by our metrics and `more`. One that returns None is left out."""
    scores = ((name, metric(pair)) for name, metric in {**_ALWAYS, **(more or {})}.items())
    measured = {name: float(score) for name, score in scores if score is not None}
    for name in [name for name in more or () if not math.isfinite(measured.get(name, 0))]:
        raise InputError(
            f'The metric {name} is {measured[name]} for "{" ".join(pair.source)[:60]}".'
        )
    return measured


def trade_off(accuracy: float, compression_rate: float) -> float:
    """Compute the paper's t = accuracy² / rate, a fraction, from percentages.

    It is 0 if nothing is kept, or if the accuracy is negative: squaring must not redeem that.
    """
    return (max(accuracy, 0) / 100) ** 2 / (compression_rate / 100) if compression_rate else 0.0


def shared_names(rows: Sequence[Mapping[str, float]]) -> list[str]:
    """Name the metrics that every row has, in the first row's order."""
    return [name for first in rows[:1] for name in first if all(name in row for row in rows)]


def corpus_metrics(
    pairs: Sequence[Comparison], more: MetricFunctions | None = None
) -> dict[str, float]:
    """Average the metrics that every sentence has, and add t."""
    rows = [sentence_metrics(pair, more) for pair in pairs]
    shared = shared_names(rows)
    for name in [name for name in more or () if name not in shared]:
        if any(name in row for row in rows):
            raise InputError(f"The metric {name} returns None for some sentences. Score them all.")
    means = {name: fmean(row[name] for row in rows) for name in shared}
    return means | {"t": trade_off(means["accuracy"], means["compression_rate"])}


def selection_key(metrics: dict[str, float], by: str = "t") -> tuple[bool, float]:
    """Order epochs, seeds or configurations: the greatest key is the best.

    Deleting nearly everything makes t arbitrarily large, so a result that keeps under half the
    gold rate ranks below all others, and among its like by how much it keeps. An evaluation
    on a lone test set has no validation metrics.
    """
    if not metrics:
        return False, 0.0
    keeps_enough = metrics["compression_rate"] >= metrics["gold_compression_rate"] / 2
    return keeps_enough, metrics[_RANKED_BY.get(by, by) if keeps_enough else "compression_rate"]
