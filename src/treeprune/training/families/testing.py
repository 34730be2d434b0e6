"""Test a seed's saved model, and write its part of the run folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treeprune.corpora.corpus import Corpus, Example
from treeprune.decoding.headlines import write_headlines
from treeprune.evaluation.metrics import MetricFunctions, corpus_metrics
from treeprune.evaluation.predictions import compare_all, predict_examples
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge
from treeprune.evaluation.thresholds import rate_curve
from treeprune.files.writing import write_text
from treeprune.models.scorer import Prediction, Scorer
from treeprune.runs.folder import Metrics, SeedResult, seed_folder, write_seed
from treeprune.trees.brackets import format_tree


@dataclass(frozen=True)
class Tester:
    folder: Path
    corpus: Corpus
    more_metrics: MetricFunctions

    def validate(self, model: Scorer) -> Metrics:
        return self._evaluate(model, self.corpus.validation)[0]

    def test(self, model: Scorer, begun: SeedResult) -> SeedResult:
        """Complete a result with the test set's figures, and store it."""
        examples = self.corpus.test
        metrics, predictions, rows = self._evaluate(model, examples)
        curve = rate_curve(examples, [prediction.probabilities for prediction in predictions])
        trees = map(_pruned_tree_line, examples, predictions)
        write_text(seed_folder(self.folder, begun.seed) / "predictions.ptb", "".join(trees))
        result = replace(begun, test=metrics, rate_curve=curve)
        write_seed(self.folder, result, rows)
        return result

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
