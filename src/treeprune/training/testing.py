"""Save a trained seed, with its threshold tuned, and test the saved model."""

import logging
from collections.abc import Sequence

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.metrics import corpus_metrics, selection_key
from treeprune.evaluation.predictions import compare_all, predict_examples
from treeprune.evaluation.thresholds import log_odds, rate_curve, tuned_threshold
from treeprune.files.writing import write_text
from treeprune.models.neural.scorer import Prediction, Scorer
from treeprune.models.storage import load_model, save_model
from treeprune.runs.folder import SeedResult, seed_folder, write_seed
from treeprune.training.learner import Learner
from treeprune.training.processes import uses_gpu
from treeprune.training.tuning import TuningLearner
from treeprune.trees.brackets import format_tree

log = logging.getLogger(__name__)


def finish_seed(learner: Learner, position: int, corpus: Corpus) -> SeedResult:
    settings, curve = learner.settings, learner.curves[position]
    folder = seed_folder(settings.folder, curve.seed)
    save_model(folder / "model", learner.best, position=position)
    # Testing the saved model makes the figures those that its users get.
    device = "cuda" if uses_gpu(settings.trainer) and isinstance(learner, TuningLearner) else "cpu"
    network = load_model(folder / "model").for_inference(device)
    validation = dict(curve.validations[curve.best_epoch - 1])
    del validation["loss"]
    threshold = None
    if settings.target is not None:
        scores = [p.probabilities for p in predict_examples(network, corpus.validation)]
        threshold = tuned_threshold(corpus.validation, scores, settings.target)
        learner.best.shift(-log_odds(threshold), position)
        save_model(folder / "model", learner.best, position=position)
        network.shift(-log_odds(threshold))
        log.info("Seed %d meets target_rate at a threshold of %.3f.", curve.seed, threshold)
        validation = _metrics(network, corpus.validation)
    if not selection_key(validation)[0] and threshold is None:
        log.warning(
            "warning: seed %d never kept half as much as the references. Train it for longer.",
            curve.seed,
        )

    predictions = predict_examples(network, corpus.test)
    comparisons = compare_all(network, corpus.test, predictions)
    result = SeedResult(
        curve.seed,
        curve.best_epoch,
        validation,
        corpus_metrics(comparisons),
        curve.history(),
        rate_curve(corpus.test, [prediction.probabilities for prediction in predictions]),
        threshold,
    )
    write_text(
        folder / "predictions.ptb", "".join(map(_pruned_tree_line, corpus.test, predictions))
    )
    rows = (
        {
            "id": example.id,
            "compression": " ".join(comparison.output),
            "compression_at_gold_length": " ".join(comparison.output_at_gold_length or ()),
        }
        for example, comparison in zip(corpus.test, comparisons, strict=True)
    )
    write_seed(settings.folder, result, rows)
    return result


def _metrics(network: Scorer, examples: Sequence[Example]) -> dict[str, float]:
    return corpus_metrics(compare_all(network, examples, predict_examples(network, examples)))


def _pruned_tree_line(example: Example, prediction: Prediction) -> str:
    return format_tree(example.tree.pruned(prediction.keep).with_words(prediction.words)) + "\n"
