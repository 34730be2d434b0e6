"""A bar over the epochs, on standard error and only on a terminal."""

from pytorch_lightning import Callback, LightningModule, Trainer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


class EpochBar(Callback):
    def __init__(self, metric: str) -> None:
        self.metric = metric

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
        self._task = self._bar.add_task(
            "training",
            total=max(trainer.max_epochs or 0, 0) or None,
            completed=trainer.current_epoch,
        )
        self._bar.start()

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        value = trainer.callback_metrics.get(self.metric)
        shown = "training" if value is None else f"{self.metric.replace('/', ' ')} {value:.3f}"
        self._bar.update(self._task, advance=1, description=shown)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._bar.stop()

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        if hasattr(self, "_bar"):
            self._bar.stop()
