"""Log how training goes: its learning rate, its gradient norm and its speed."""

import time
from collections.abc import Sized
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from torch.optim import Optimizer

from treeprune.training.lightning.optimizers import gradient_norms
from treeprune.training.lightning.tally import Tally


class Diagnostics(Callback):
    """Log once an epoch: the rate at its start, and the mean gradient norm before clipping."""

    _rate: float

    def __init__(self, seeds: list[int]) -> None:
        self.seeds = seeds

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._reset()

    def on_train_batch_start(self, trainer: Trainer, *_: Any) -> None:
        self._started = time.perf_counter()

    def on_before_optimizer_step(
        self, trainer: Trainer, pl_module: LightningModule, optimizer: Optimizer
    ) -> None:
        self._rate = self._rate or optimizer.param_groups[0]["lr"]
        self._norms.add(self.seeds, gradient_norms(pl_module.parameters(), len(self.seeds)))

    def on_train_batch_end(
        self,
        trainer: Trainer,
        pl_module: LightningModule,
        outputs: Any,
        batch: Sized,
        batch_idx: int,
    ) -> None:
        self._sentences += len(batch)
        self._seconds += time.perf_counter() - self._started

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        values = {"train/sentences_per_second": self._sentences / (self._seconds or 1)}
        # A seed that has stopped gets no gradient.
        if norms := {seed: norm for seed, norm in self._norms.means(1).items() if norm}:
            values["train/gradient_norm"] = sum(norms.values()) / len(norms)
            values |= {f"seed_{seed}/train/gradient_norm": norm for seed, norm in norms.items()}
        # On plateaus, the module logs each seed's own rate.
        if self._rate and not getattr(pl_module, "plateaus", None):
            values["train/learning_rate"] = self._rate
        pl_module.log_dict(values)
        self._reset()

    def _reset(self) -> None:
        self._norms, self._rate, self._sentences, self._seconds = Tally(), 0.0, 0, 0.0
