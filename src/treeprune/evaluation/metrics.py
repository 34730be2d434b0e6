"""The metrics: each a mean over sentences, in percent, on tokens with punctuation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz.distance import Levenshtein

Tokens = Sequence[str]
# Runs that keep their last epoch still need an order among their seeds.
_RANKED_BY = {"last": "f1_at_gold_length"}


@dataclass(frozen=True, slots=True)
class Comparison:
    """One output beside its source and its reference."""

    source: Tokens
    reference: Tokens
    output: Tokens
    reference_keep: Sequence[bool] | None = None
    output_keep: Sequence[bool] | None = None
    output_at_gold_length: Tokens | None = None


def bag_f1(output: Tokens, reference: Tokens) -> float:
    if not output and not reference:
        return 100.0
    shared = (Counter(output) & Counter(reference)).total()
    return 200 * shared / (len(output) + len(reference))


def sentence_metrics(pair: Comparison) -> dict[str, float]:
    """Score one sentence, by every metric that the comparison has the fields for."""
    edits = Levenshtein.distance(list(pair.output), list(pair.reference))
    metrics = {
        "accuracy": 100 * (1 - edits / len(pair.source)),
        # An empty reference counts as one token long, so that its score is finite.
        "ssa": 100 * (1 - edits / max(len(pair.reference), 1)),
        "f1": bag_f1(pair.output, pair.reference),
        "compression_rate": 100 * len(pair.output) / len(pair.source),
        "gold_compression_rate": 100 * len(pair.reference) / len(pair.source),
    }
    if pair.output_keep is not None and pair.reference_keep is not None:
        right = sum(a == b for a, b in zip(pair.output_keep, pair.reference_keep, strict=True))
        metrics["label_accuracy"] = 100 * right / len(pair.source)
    if pair.output_at_gold_length is not None:
        metrics["f1_at_gold_length"] = bag_f1(pair.output_at_gold_length, pair.reference)
    return metrics


def trade_off(accuracy: float, compression_rate: float) -> float:
    """The paper's t = accuracy² / rate, a fraction, from percentages.

    It is 0 if nothing is kept, or if the accuracy is negative: squaring must not redeem that.
    """
    return (max(accuracy, 0) / 100) ** 2 / (compression_rate / 100) if compression_rate else 0.0


def corpus_metrics(pairs: Sequence[Comparison]) -> dict[str, float]:
    """Average the metrics that every sentence has, and add t."""
    rows = [sentence_metrics(pair) for pair in pairs]
    shared = [name for name in rows[0] if all(name in row for row in rows)]
    means = {name: fmean(row[name] for row in rows) for name in shared}
    return means | {"t": trade_off(means["accuracy"], means["compression_rate"])}


def selection_key(metrics: dict[str, float], by: str = "t") -> tuple[bool, float]:
    """Order epochs, seeds or configurations: the greatest key is the best.

    Deleting nearly everything makes t arbitrarily large, so a result that keeps under half the
    gold rate ranks below all others, and among its like by how much it keeps.
    """
    keeps_enough = metrics["compression_rate"] >= metrics["gold_compression_rate"] / 2
    return keeps_enough, metrics[_RANKED_BY.get(by, by) if keeps_enough else "compression_rate"]
