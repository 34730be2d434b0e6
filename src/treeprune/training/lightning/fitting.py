"""The Trainer of a run: our quiet defaults, and then whatever the user asked for."""

import logging
import multiprocessing
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Callback, LightningDataModule, LightningModule, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint, ModelSummary, ProgressBar
from pytorch_lightning.loggers import Logger

from treeprune.errors import InputError
from treeprune.training.lightning.checkpoint import Resumable, SafeCheckpointIO
from treeprune.training.lightning.loggers import LoggerChoice
from treeprune.training.lightning.processes import Hardware
from treeprune.training.lightning.progress import EpochBar

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitter:
    """A family fits its modules through this. Each fit gets new callbacks and a new Trainer."""

    folder: Path
    hardware: Hardware
    logger_choice: LoggerChoice
    trainer_arguments: Callable[[], dict[str, Any]] = dict
    callbacks: Callable[[], list[Callback]] = list

    def loggers(self, seeds: Sequence[int]) -> AbstractContextManager[list[Logger]]:
        return self.logger_choice.opened(seeds, is_leader=self.hardware.is_leader())

    def check(self) -> None:
        """Raise for an argument or a callback that Lightning refuses."""
        with _quietly():
            arguments = self.trainer_arguments()
            callbacks = self.callbacks()
            try:
                # The devices are those of a job, which may run on another machine.
                arguments |= {"accelerator": "cpu", "deterministic": None, "benchmark": None}
                arguments |= {"enable_checkpointing": True, "plugins": [LightningEnvironment()]}
                Trainer(**arguments, logger=False, callbacks=callbacks)
            except (MisconfigurationException, TypeError, ValueError) as error:
                raise _refusal(error) from error

    def fit(
        self,
        module: LightningModule,
        data: LightningDataModule | None,
        *,
        resumable: Resumable,
        loggers: Sequence[Logger],
        callbacks: Sequence[Callback],
        shown: str,
        **defaults: Any,
    ) -> Trainer:
        """Run the epochs that remain. `shown` is the metric beside the progress bar."""
        with _quietly():
            own = self.callbacks()
            for callback in own:
                if isinstance(callback, ModelCheckpoint) and callback.dirpath is None:
                    stack = resumable.path.stem.replace("checkpoint", "seeds")
                    callback.dirpath = str(self.folder / "checkpoints" / stack)
            arguments = self._arguments(own, defaults)
            # Jobs side by side would draw over one another.
            has_terminal = sys.stderr.isatty() and multiprocessing.parent_process() is None
            if has_terminal and self.hardware.is_leader() and not arguments["enable_progress_bar"]:
                own.append(EpochBar(shown))
            everything = [*callbacks, *own, resumable, _SayIfResumed()]
            trainer = Trainer(**arguments, logger=list(loggers) or False, callbacks=everything)
            try:
                trainer.fit(module, datamodule=data, ckpt_path=resumable.path_for_trainer())
            except MisconfigurationException as error:
                raise _refusal(error) from error
            except SystemExit:
                # Lightning turns Ctrl-C and SIGTERM into a silent exit, the latter with status 0.
                log.info("Stopped. The same command goes on after epoch %d.", trainer.current_epoch)
                raise KeyboardInterrupt from None
        return trainer

    def _arguments(self, callbacks: list[Callback], defaults: dict[str, Any]) -> dict[str, Any]:
        ours: dict[str, Any] = {
            "default_root_dir": self.folder,
            "use_distributed_sampler": False,
            "enable_model_summary": any(isinstance(own, ModelSummary) for own in callbacks),
            "enable_progress_bar": any(isinstance(own, ProgressBar) for own in callbacks),
            "num_sanity_val_steps": 0,
        }
        hardware, chosen = self.hardware.trainer_arguments(), self.trainer_arguments()
        plugins = chosen.pop("plugins", [])
        plugins = [*hardware["plugins"], *(plugins if isinstance(plugins, list) else [plugins])]
        # Our checkpoint is always kept. Lightning's own are made only by a chosen callback.
        chosen.pop("enable_checkpointing", None)
        return ours | hardware | defaults | chosen | {"plugins": [*plugins, SafeCheckpointIO()]}


class _SayIfResumed(Callback):
    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.current_epoch and trainer.is_global_zero:
            log.info("Going on after epoch %d.", trainer.current_epoch)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide Lightning's banners and tips, which would bury our own few lines."""
    chatty = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [own.level for own in chatty]
    for own in chatty:
        own.setLevel(logging.WARNING)
    # A profiler's table is the one thing that the user can ask Lightning to say.
    logging.getLogger("pytorch_lightning.profilers").setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        for own, level in zip(chatty, levels, strict=True):
            own.setLevel(level)


def _refusal(error: Exception) -> InputError:
    return InputError(f"Lightning refuses these settings: {' '.join(str(error).split())}")
