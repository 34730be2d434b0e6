"""Train one stack of seeds with Lightning, test it, and write each seed's folder."""

import logging
import multiprocessing
import sys
import warnings
from collections.abc import Sequence

from pytorch_lightning import Callback, Trainer

from treeprune.corpora.corpus import Corpus
from treeprune.models.neural.vocabulary import Embedding
from treeprune.training.config.sections import PretrainedSettings
from treeprune.training.config.settings import Settings
from treeprune.training.families.pretrained import TuningLearner
from treeprune.training.families.stacked import pretrained_network, stacked_network
from treeprune.training.families.testing import finish_seed
from treeprune.training.lightning.checkpoint import Checkpoint
from treeprune.training.lightning.loggers import TRACKERS
from treeprune.training.lightning.module import Learner
from treeprune.training.lightning.processes import is_leader, trainer_arguments, uses_gpu
from treeprune.training.lightning.progress import EpochBar

log = logging.getLogger(__name__)


def make_learner(
    settings: Settings, corpus: Corpus, embedding: Embedding | None, seeds: Sequence[int]
) -> Learner:
    if isinstance(settings.model, PretrainedSettings):
        return TuningLearner(pretrained_network(settings, corpus, seeds[0]), seeds, settings)
    assert embedding is not None
    return Learner(stacked_network(settings, embedding, seeds), seeds, settings)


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
        try:
            trainer.fit(learner, datamodule=learner.data(corpus))
        except SystemExit:
            # Lightning turns Ctrl-C and SIGTERM into a silent exit, the latter with status 0.
            log.info("Stopped. Run the same command to go on after epoch %d.", learner.epochs_done)
            raise KeyboardInterrupt from None


def train_stack(
    settings: Settings, corpus: Corpus, embedding: Embedding | None, seeds: Sequence[int]
) -> None:
    learner = make_learner(settings, corpus, embedding, seeds)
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
        for position in range(len(seeds)):
            tracker.record_result(finish_seed(learner, position, corpus))
    checkpoint.path.unlink()
