"""A bar over the epochs, on standard error and only on a terminal."""

from statistics import fmean

from pytorch_lightning import Callback, LightningModule, Trainer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from treeprune.training.lightning.module import Learner


class EpochBar(Callback):
    def __init__(self, learner: Learner) -> None:
        self.learner = learner

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
        self._task = self._bar.add_task(
            "training",
            total=self.learner.settings.trainer.max_epochs,
            completed=self.learner.epochs_done,
        )
        self._bar.start()

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        t = fmean(curve.validations[-1]["t"] for curve in self.learner.curves)
        self._bar.update(self._task, advance=1, description=f"validation t {t:.3f}")

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._bar.stop()

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        if hasattr(self, "_bar"):
            self._bar.stop()
