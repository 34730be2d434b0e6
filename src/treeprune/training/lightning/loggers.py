"""The loggers of a run. Ours also keep each seed's curve apart."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger
from pytorch_lightning.loggers.logger import DummyLogger

from treeprune.files.writing import write_text
from treeprune.runs.folder import (
    HELD_OUT_SPLITS,
    Metrics,
    SeedResult,
    seed_folder,
    spread,
)
from treeprune.training.lightning.wandb_runs import WandbGroup, opened_run

Histories = Mapping[int, Sequence[Metrics]]
"""Each seed's rows of metrics so far, with one row a validation."""
_OF_A_SEED = re.compile(r"seed_(\d+)/(.*)")


class SeedLogger(Logger):
    def record_histories(self, histories: Histories) -> None:
        """Take the whole histories after each epoch, so that a resumed run's are whole too."""
        raise NotImplementedError

    def record_result(self, result: SeedResult) -> None:
        """Take a seed's final scores, which the other loggers get as ordinary metrics."""


class CsvFiles(CSVLogger, SeedLogger):
    """Write Lightning's table of all that is logged, and curves.csv in each seed's folder."""

    def record_histories(self, histories: Histories) -> None:
        for seed, rows in histories.items():
            if rows:
                table = io.StringIO()
                writer = csv.DictWriter(table, dict.fromkeys(key for row in rows for key in row))
                writer.writeheader()
                writer.writerows(rows)
                write_text(seed_folder(Path(self.save_dir), seed) / "curves.csv", table.getvalue())


class WandbSeeds(SeedLogger):
    """Each seed is one W&B run. A row of its curve also carries the latest other metrics."""

    name = "wandb"
    version = 0

    def __init__(self, runs: Mapping[int, Any]) -> None:
        self._runs = runs
        self._rows_logged = dict.fromkeys(runs, 0)
        self._latest: dict[int, dict[str, float]] = {seed: {} for seed in runs}

    def log_hyperparams(self, *arguments: Any, **options: Any) -> None:
        """The runs were opened with the whole config."""

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        # The means come first, so that a seed's own value replaces them.
        for key in sorted(metrics, key=lambda key: bool(_OF_A_SEED.match(key))):
            own = _OF_A_SEED.match(key)
            for seed in [int(own[1])] if own else self._runs:
                self._latest.get(seed, {})[own[2] if own else key] = float(metrics[key])

    def record_histories(self, histories: Histories) -> None:
        for seed, rows in histories.items():
            for number in range(self._rows_logged[seed], len(rows)):
                others = self._latest[seed] if number == len(rows) - 1 else {}
                self._runs[seed].log(others | rows[number], step=number + 1, commit=True)
            self._rows_logged[seed] = len(rows)

    def record_result(self, result: SeedResult) -> None:
        scores = {
            f"{split}/{name}": value
            for split in HELD_OUT_SPLITS
            for name, value in getattr(result, split).items()
        }
        self._runs[result.seed].summary.update(scores | {"best_epoch": result.best_epoch})


class HistoryRecorder(Checkpoint):
    """Hand the histories to our loggers. As a `Checkpoint`, it comes after all else has logged."""

    def __init__(self, histories: Callable[[], Histories]) -> None:
        self._histories = histories

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        latest = {key: float(value) for key, value in trainer.callback_metrics.items()}
        for logger in trainer.loggers:
            if isinstance(logger, WandbSeeds):
                logger.log_metrics(latest)
        self.on_fit_end(trainer, pl_module)

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        for logger in trainer.loggers:
            if isinstance(logger, SeedLogger):
                logger.record_histories(self._histories())


@dataclass(frozen=True)
class LoggerChoice:
    folder: Path
    csv: bool = False
    tensorboard: bool = False
    wandb: WandbGroup | None = None
    others: Sequence[Callable[[], Logger]] = ()

    @contextmanager
    def opened(self, seeds: Sequence[int], *, is_leader: bool) -> Iterator[list[Logger]]:
        """Open the loggers of one stack of seeds, for its training and its testing."""
        if not is_leader:
            # Callbacks that need a logger must find one in every process.
            yield [DummyLogger()] * bool(self.csv or self.tensorboard or self.wandb or self.others)
            return
        stack_name = f"seeds_{seeds[0]}-{seeds[-1]}"
        with ExitStack() as stack:
            loggers = [make() for make in self.others]
            if self.tensorboard:
                place = self.folder, "tensorboard", stack_name
                loggers.append(TensorBoardLogger(*place, default_hp_metric=False))
            if self.csv:
                loggers.append(CsvFiles(self.folder, f"csv/{stack_name}"))
            if place_in_wandb := self.wandb:
                runs = {
                    seed: stack.enter_context(
                        opened_run(place_in_wandb, f"seed{seed}", job_type="train", seed=seed)
                    )
                    for seed in seeds
                }
                loggers.append(WandbSeeds(runs))
            yield loggers
            for logger in loggers:
                logger.finalize("success")


def log_results(loggers: Sequence[Logger], results: Sequence[SeedResult], step: int) -> None:
    scores = {f"test/{name}": own["mean"] for name, own in spread(results, "test").items()}
    for result in results:
        scores |= {f"seed_{result.seed}/test/{name}": value for name, value in result.test.items()}
    for logger in loggers:
        logger.log_metrics(scores, step)
        if isinstance(logger, SeedLogger):
            for result in results:
                logger.record_result(result)
