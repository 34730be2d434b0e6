"""Test saved models on a corpus, and write what a run folder holds of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from treeprune.corpora.corpus import Corpus, Example
from treeprune.decoding.headlines import write_headlines
from treeprune.evaluation.baselines import trivial_baselines
from treeprune.evaluation.metrics import MetricFunctions, corpus_metrics
from treeprune.evaluation.predictions import compare_all, predict_examples
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge
from treeprune.evaluation.thresholds import rate_curve
from treeprune.files.writing import write_jsonl, write_text
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding
from treeprune.models.scorer import Prediction, Scorer
from treeprune.runs.folder import (
    PROBABILITIES,
    TREES,
    CorpusFacts,
    Metrics,
    SeedResult,
    read_seed,
    seed_folder,
    write_references,
    write_seed,
    write_summary,
)
from treeprune.trees.brackets import format_tree


@dataclass(frozen=True)
class Tester:
    folder: Path
    corpus: Corpus
    more_metrics: MetricFunctions

    def validate(self, model: Scorer) -> Metrics:
        return self._evaluate(model, examples)[0] if (examples := self.corpus.validation) else {}

    def test(self, model: Scorer, begun: SeedResult) -> SeedResult:
        """Complete a result with the test set's figures, and store it."""
        examples = self.corpus.test
        metrics, predictions, rows = self._evaluate(model, examples)
        curve = rate_curve(examples, [prediction.probabilities for prediction in predictions])
        trees = map(_pruned_tree_line, examples, predictions)
        folder = seed_folder(self.folder, begun.seed)
        write_text(folder / "predictions.ptb", "".join(trees))
        write_jsonl(folder / PROBABILITIES, map(_probability_row, examples, predictions))
        result = replace(begun, test=metrics, rate_curve=curve)
        write_seed(self.folder, result, rows)
        return result

    def finish(self, seeds: Sequence[int], embedding: Embedding | None, **summary: Any) -> None:
        """Store the test set, and then the summary, which marks the run as finished."""
        corpus = self.corpus
        write_references(self.folder, map(_reference_row, corpus.test))
        write_jsonl(self.folder / TREES, map(_tree_row, corpus.test))
        write_summary(
            self.folder,
            seeds=[read_seed(self.folder, seed) for seed in seeds],
            corpus=_facts(corpus, embedding),
            data_checksum=corpus.checksum,
            parser=corpus.parser,
            baselines=trivial_baselines(corpus, self.more_metrics),
            **summary,
        )

    def _evaluate(
        self, model: Scorer, examples: Sequence[Example]
    ) -> tuple[Metrics, list[Prediction], list[dict[str, str]]]:
        """Return the metrics, the predictions, and the rows of predictions.jsonl."""
        predictions = predict_examples(model, examples)
        comparisons = compare_all(model, examples, predictions)
        metrics = corpus_metrics(comparisons, self.more_metrics)
        rows = [
            {
                "id": example.id,
                "compression": " ".join(comparison.output),
                "compression_at_gold_length": " ".join(comparison.output_at_gold_length or ()),
            }
            for example, comparison in zip(examples, comparisons, strict=True)
        ]
        if articles := [example.article for example in examples if example.article]:
            scores = [prediction.probabilities for prediction in predictions]
            texts = [own.text for own in write_headlines(model, articles, scores, HEADLINE_BYTES)]
            metrics |= mean_rouge(texts, [example.headlines for example in examples])
            rows = [row | {"headline": text} for row, text in zip(rows, texts, strict=True)]
        return metrics, predictions, rows


def _pruned_tree_line(example: Example, prediction: Prediction) -> str:
    return format_tree(example.tree.pruned(prediction.keep).with_words(prediction.words)) + "\n"


def _reference_row(example: Example) -> dict[str, object]:
    row = {"id": example.id, "text": " ".join(example.source)}
    headlines = {"headlines": example.headlines} if example.headlines else {}
    document = {"document": example.document} if example.document else {}
    return {**row, "summaries": [" ".join(example.reference)], **headlines, **document}


def _tree_row(example: Example) -> dict[str, object]:
    tree, keep = example.tree, list(map(int, example.keep))
    return {"id": example.id, "labels": tree.labels, "parents": tree.parents, "keep": keep}


def _probability_row(example: Example, prediction: Prediction) -> dict[str, object]:
    # The shortest spelling of a float32 loses nothing, and is half as long.
    scores = [float(str(score)) for score in np.array(prediction.probabilities, np.float32)]
    return {"id": example.id, "probabilities": scores, "keep": list(map(int, prediction.keep))}


def _facts(corpus: Corpus, embedding: Embedding | None) -> CorpusFacts:
    sentences = {split: len(getattr(corpus, split)) for split in ("train", "validation", "test")}
    if embedding is None:
        return CorpusFacts(corpus.title, sentences, 0, 0, 0, 0.0)
    vocabulary = embedding.vocabulary
    test_words = vocabulary.number_words(word for row in corpus.test for word in row.source)
    return CorpusFacts(
        title=corpus.title,
        sentences=sentences,
        tags=len(vocabulary.tags),
        words=len(vocabulary.words),
        vector_size=embedding.word_vectors.shape[1],
        unknown_word_share=100 * fmean(word == UNKNOWN for word in test_words),
    )
