"""Train one stack of seeds with Lightning, test it, and write each seed's folder."""

import logging
import multiprocessing
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from pytorch_lightning import Callback, Trainer

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.metrics import corpus_metrics, selection_key
from treeprune.evaluation.predictions import compare
from treeprune.files.writing import write_text
from treeprune.models.neural.network import Architecture, Network, Prediction
from treeprune.models.neural.vocabulary import Embedding
from treeprune.models.storage import load_model, save_model
from treeprune.runs.folder import SeedResult, seed_folder, write_seed
from treeprune.training.checkpoint import Checkpoint
from treeprune.training.curves import Curve
from treeprune.training.data import ForestDataModule
from treeprune.training.learner import Learner
from treeprune.training.processes import is_leader, trainer_arguments, uses_gpu
from treeprune.training.progress import EpochBar
from treeprune.training.settings import Settings
from treeprune.training.tracking import TRACKERS
from treeprune.trees.brackets import format_tree

log = logging.getLogger(__name__)


def make_learner(settings: Settings, embedding: Embedding, seeds: Sequence[int]) -> Learner:
    architecture = Architecture(settings.model.name, settings.head.name, settings.memory_size)
    network = Network(architecture, embedding, seeds)
    if settings.trainer.compiled:
        network.use_compiled_cells()
    return Learner(network, seeds, settings)


def fit(learner: Learner, corpus: Corpus, callbacks: Sequence[Callback]) -> None:
    """Run the epochs that remain."""
    settings = learner.settings
    # Lightning's banners and tips would bury our own few lines.
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        trainer = Trainer(
            **trainer_arguments(settings.trainer),
            max_epochs=settings.trainer.max_epochs - learner.epochs_done,
            callbacks=list(callbacks),
            deterministic=uses_gpu(settings.trainer) or None,
            use_distributed_sampler=False,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
            num_sanity_val_steps=0,
            inference_mode=False,
        )
        data = ForestDataModule(
            corpus, learner.network, batch_size=settings.batch_size, seed=settings.data_seed
        )
        try:
            trainer.fit(learner, datamodule=data)
        except SystemExit:
            # Lightning turns Ctrl-C and SIGTERM into a silent exit, the latter with status 0.
            log.info("Stopped. Run the same command to go on after epoch %d.", learner.epochs_done)
            raise KeyboardInterrupt from None


def train_stack(
    settings: Settings, corpus: Corpus, embedding: Embedding, seeds: Sequence[int]
) -> None:
    learner = make_learner(settings, embedding, seeds)
    checkpoint = Checkpoint(settings.folder, learner)
    checkpoint.restore()
    if not is_leader(settings.trainer):
        if learner.running():
            fit(learner, corpus, [])
        return
    if learner.epochs_done:
        log.info("Going on after epoch %d.", learner.epochs_done)
    tracker = TRACKERS[settings.logger.name](learner)
    # Jobs side by side would draw over one another.
    has_terminal = sys.stderr.isatty() and multiprocessing.parent_process() is None
    with tracker.following():
        if learner.running():
            fit(learner, corpus, [checkpoint, tracker, *[EpochBar(learner)] * has_terminal])
        for position, curve in enumerate(learner.curves):
            model = seed_folder(settings.folder, curve.seed) / "model"
            save_model(model, learner.best, position=position)
            # Testing the saved model makes the figures those that its users get.
            tracker.record_result(_test(settings.folder, load_model(model), curve, corpus.test))
    checkpoint.path.unlink()


def _test(run: Path, network: Network, curve: Curve, examples: Sequence[Example]) -> SeedResult:
    predictions = network.predict([example.tree for example in examples])
    comparisons = list(map(compare, examples, predictions))
    validation = dict(curve.validations[curve.best_epoch - 1])
    del validation["loss"]
    if not selection_key(validation)[0]:
        log.warning(
            "warning: seed %d never kept half as much as the references. Train it for longer.",
            curve.seed,
        )
    test = corpus_metrics(comparisons)
    result = SeedResult(curve.seed, curve.best_epoch, validation, test, curve.history())
    trees = "".join(map(_pruned_tree_line, examples, predictions))
    write_text(seed_folder(run, curve.seed) / "predictions.ptb", trees)
    rows = (
        {
            "id": example.id,
            "compression": " ".join(comparison.output),
            "compression_at_gold_length": " ".join(comparison.output_at_gold_length or ()),
        }
        for example, comparison in zip(examples, comparisons, strict=True)
    )
    write_seed(run, result, rows)
    return result


def _pruned_tree_line(example: Example, prediction: Prediction) -> str:
    return format_tree(example.tree.pruned(prediction.keep).with_words(prediction.words)) + "\n"
