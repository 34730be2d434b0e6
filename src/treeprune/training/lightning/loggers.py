"""Follow training as it goes: `logger=NAME` picks the tracker."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Protocol

from pytorch_lightning import Callback, LightningModule, Trainer

from treeprune.files.writing import write_text
from treeprune.registry import Registry
from treeprune.runs.folder import SPLITS, SeedResult, read_run, seed_folder
from treeprune.runs.groups import pool
from treeprune.training.config.settings import Settings
from treeprune.training.lightning import wandb_runs
from treeprune.training.lightning.curves import Curve

TRACKERS: Registry["Tracker"] = Registry("logger")


class Progress(Protocol):
    """What a tracker follows."""

    @property
    def settings(self) -> Settings: ...
    @property
    def curves(self) -> Sequence[Curve]: ...
    @property
    def epochs_done(self) -> int: ...


@TRACKERS.register("none")
class Tracker(Callback):
    def __init__(self, learner: Progress) -> None:
        self.learner = learner

    @contextmanager
    def following(self) -> Iterator[None]:
        """Spans a stack's training and testing."""
        yield

    def record_result(self, result: SeedResult) -> None:
        pass

    @staticmethod
    def summarise(jobs: Sequence[Settings]) -> None:
        """Called once, when all of a command's jobs have ended, with those that finished."""


@TRACKERS.register("csv")
class CsvTracker(Tracker):
    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        for curve in self.learner.curves:
            history, table = curve.history(), io.StringIO()
            writer = csv.DictWriter(table, history[0])
            writer.writeheader()
            writer.writerows(history)
            folder = seed_folder(self.learner.settings.folder, curve.seed)
            write_text(folder / "curves.csv", table.getvalue())


@TRACKERS.register("wandb")
class WandbTracker(Tracker):
    """One W&B run a seed, and one summary run a configuration."""

    @contextmanager
    def following(self) -> Iterator[None]:
        with ExitStack() as stack:
            self._runs: dict[int, Any] = {
                curve.seed: stack.enter_context(
                    wandb_runs.seed_run(self.learner.settings, curve.seed)
                )
                for curve in self.learner.curves
            }
            self._epochs_logged = 0
            # A resumed run logs its earlier epochs again, so that its curves are whole.
            self._log_new_epochs()
            yield

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._log_new_epochs()

    def _log_new_epochs(self) -> None:
        for curve in self.learner.curves:
            for row in curve.history()[self._epochs_logged :]:
                self._runs[curve.seed].log(row, step=row["epoch"], commit=True)
        self._epochs_logged = self.learner.epochs_done

    def record_result(self, result: SeedResult) -> None:
        scores = {
            f"{split}/{name}": value
            for split in SPLITS
            for name, value in getattr(result, split).items()
        }
        self._runs[result.seed].summary.update(scores | {"best_epoch": result.best_epoch})

    @staticmethod
    def summarise(jobs: Sequence[Settings]) -> None:
        by_folder = {job.folder: job for job in jobs}
        for group in pool(map(read_run, by_folder)):
            wandb_runs.log_summary(by_folder[group.runs[0].path], group)
        wandb_runs.explain_sync(list(by_folder))
