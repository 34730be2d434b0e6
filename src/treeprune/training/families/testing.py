"""Save a trained seed, with its threshold tuned, and test the saved model."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from treeprune.compression.loading import load_scorer
from treeprune.corpora.corpus import Corpus, Example
from treeprune.decoding.headlines import write_headlines
from treeprune.evaluation.metrics import corpus_metrics, selection_key
from treeprune.evaluation.predictions import compare_all, predict_examples
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge
from treeprune.evaluation.thresholds import log_odds, rate_curve, tuned_threshold
from treeprune.files.writing import write_text
from treeprune.models.scorer import Prediction, Scorer
from treeprune.models.storage import load_model, save_model, save_opening
from treeprune.runs.folder import SeedResult, seed_folder, write_seed
from treeprune.training.config.settings import Settings
from treeprune.training.families.pretrained import TuningLearner
from treeprune.training.lightning.module import Learner
from treeprune.training.lightning.processes import uses_gpu
from treeprune.trees.brackets import format_tree

log = logging.getLogger(__name__)


def finish_seed(learner: Learner, position: int, corpus: Corpus) -> SeedResult:
    settings, curve = learner.settings, learner.curves[position]
    folder = seed_folder(settings.folder, curve.seed) / "model"
    save_model(folder, learner.best, position=position)
    # Testing the saved model makes the figures those that its users get.
    device = "cuda" if uses_gpu(settings.trainer) and isinstance(learner, TuningLearner) else "cpu"
    network = load_model(folder).for_inference(device)
    validation = dict(curve.validations[curve.best_epoch - 1])
    del validation["loss"]
    threshold = None
    if settings.target is not None:
        scores = [p.probabilities for p in predict_examples(network, corpus.validation)]
        threshold = tuned_threshold(corpus.validation, scores, settings.target)
        learner.best.shift(-log_odds(threshold), position)
        save_model(folder, learner.best, position=position)
        network.shift(-log_odds(threshold))
        log.info("Seed %d meets target_rate at a threshold of %.3f.", curve.seed, threshold)
    if threshold is not None or corpus.opening:
        validation = _evaluate(network, corpus.validation)[0]
    elif not selection_key(validation)[0]:
        log.warning(
            "warning: seed %d never kept half as much as the references. Train it for longer.",
            curve.seed,
        )
    begun = SeedResult(curve.seed, curve.best_epoch, validation, {}, curve.history(), [], threshold)
    return _test(settings, corpus, network, begun)


def test_system(
    settings: Settings, corpus: Corpus, seed: int, nodes: list[dict[str, Any]]
) -> SeedResult:
    """Test the saved model of a seed that had no epochs."""
    network = load_scorer(seed_folder(settings.folder, seed) / "model")
    validation = _evaluate(network, corpus.validation)[0]
    return _test(settings, corpus, network, SeedResult(seed, 0, validation, {}, [], nodes=nodes))


def _test(settings: Settings, corpus: Corpus, network: Scorer, begun: SeedResult) -> SeedResult:
    folder = seed_folder(settings.folder, begun.seed)
    if corpus.opening:
        save_opening(folder / "model", corpus.opening)
    metrics, predictions, rows = _evaluate(network, corpus.test)
    curve = rate_curve(corpus.test, [prediction.probabilities for prediction in predictions])
    trees = map(_pruned_tree_line, corpus.test, predictions)
    write_text(folder / "predictions.ptb", "".join(trees))
    result = replace(begun, test=metrics, rate_curve=curve)
    write_seed(settings.folder, result, rows)
    return result


def _evaluate(
    network: Scorer, examples: Sequence[Example]
) -> tuple[dict[str, float], list[Prediction], list[dict[str, str]]]:
    """The metrics, the predictions, and the rows of predictions.jsonl."""
    predictions = predict_examples(network, examples)
    comparisons = compare_all(network, examples, predictions)
    metrics = corpus_metrics(comparisons)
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
        texts = [each.text for each in write_headlines(network, articles, scores, HEADLINE_BYTES)]
        metrics |= mean_rouge(texts, [example.headlines for example in examples])
        rows = [row | {"headline": text} for row, text in zip(rows, texts, strict=True)]
    return metrics, predictions, rows


def _pruned_tree_line(example: Example, prediction: Prediction) -> str:
    return format_tree(example.tree.pruned(prediction.keep).with_words(prediction.words)) + "\n"
