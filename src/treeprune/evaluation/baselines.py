"""The trivial systems that a compressor has to beat."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.metrics import Comparison, corpus_metrics


def _first_words(example: Example, rate: float) -> Comparison:
    source, reference = example.source, example.reference
    count = max(1, round(rate * len(source)))
    keep = [position < count for position in range(len(source))]
    return Comparison(
        source, reference, source[:count], example.keep, keep, source[: len(reference)]
    )


def _copy(examples: Sequence[Example]) -> dict[str, float]:
    return corpus_metrics(
        [replace(_first_words(example, 1), output_at_gold_length=None) for example in examples]
    )


def trivial_baselines(corpus: Corpus) -> dict[str, dict[str, dict[str, float]]]:
    """Score copying the input, and keeping the first words at the training set's gold rate."""
    rate = fmean(fmean(example.keep) for example in corpus.train)
    splits = {"validation": corpus.validation, "test": corpus.test}
    return {
        "copy": {split: _copy(examples) for split, examples in splits.items()},
        "first_words": {
            split: corpus_metrics([_first_words(example, rate) for example in examples])
            for split, examples in splits.items()
        },
    }
