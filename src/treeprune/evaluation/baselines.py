"""The trivial systems that a compressor has to beat."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.derived_labels import derived_headline
from treeprune.evaluation.metrics import Comparison, MetricFunctions, corpus_metrics
from treeprune.evaluation.rouge import mean_rouge


def _first_words(example: Example, rate: float) -> Comparison:
    source, reference = example.source, example.reference
    count = max(1, round(rate * len(source)))
    keep = [position < count for position in range(len(source))]
    return Comparison(
        source, reference, source[:count], example.keep, keep, source[: len(reference)]
    )


def _copy(examples: Sequence[Example], more: MetricFunctions | None) -> dict[str, float]:
    return corpus_metrics(
        [replace(_first_words(example, 1), output_at_gold_length=None) for example in examples],
        more,
    )


def _headline_baselines(
    splits: Mapping[str, Sequence[Example]],
) -> dict[str, dict[str, dict[str, float]]]:
    """Score each document's start, and the headline derived with its reference in hand."""
    found: dict[str, dict[str, dict[str, float]]] = {"first_bytes": {}, "derived": {}}
    for split, examples in splits.items():
        pairs = [(example.article, example.headlines) for example in examples if example.article]
        references = [headlines for _, headlines in pairs]
        found["first_bytes"][split] = mean_rouge([each.text for each, _ in pairs], references)
        found["derived"][split] = mean_rouge([derived_headline(*p).text for p in pairs], references)
    return found


def trivial_baselines(
    corpus: Corpus, more: MetricFunctions | None = None
) -> dict[str, dict[str, dict[str, float]]]:
    """Score copying the input, and keeping the first words at the training set's gold rate."""
    rate = fmean(fmean(example.keep) for example in corpus.train or corpus.test)
    splits = {split: own for split in ("validation", "test") if (own := getattr(corpus, split))}
    return (_headline_baselines(splits) if corpus.opening else {}) | {
        "copy": {split: _copy(examples, more) for split, examples in splits.items()},
        "first_words": {
            split: corpus_metrics([_first_words(example, rate) for example in examples], more)
            for split, examples in splits.items()
        },
    }
