"""The LightningModule: a stack of seeds, each with its own early stop and best weights."""

import copy
import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.func import functional_call

from treeprune.corpora.corpus import Corpus
from treeprune.errors import TreepruneError
from treeprune.evaluation.metrics import Comparison, corpus_metrics
from treeprune.evaluation.predictions import compare
from treeprune.models.scorer import Scorer
from treeprune.training.config.settings import Settings
from treeprune.training.lightning.curves import Curve
from treeprune.training.lightning.data import ForestDataModule, LabelledBatch
from treeprune.training.lightning.graphs import StepGraphs


class Learner(LightningModule):
    def __init__(self, network: Scorer, seeds: Sequence[int], settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.network = network
        self.best = copy.deepcopy(network).requires_grad_(False)
        self.curves = [Curve(seed, select_by=settings.select_by) for seed in seeds]
        self.resumed_moments: dict[int, dict[str, Tensor]] = {}
        """Adam's state by parameter, if the run goes on from a checkpoint."""
        self.automatic_optimization = not settings.trainer.cuda_graphs
        self._running: list[int] = []

    @property
    def epochs_done(self) -> int:
        return max(curve.epochs for curve in self.curves)

    def running(self) -> list[int]:
        """The positions in the stack of the seeds that have not stopped."""
        if self.epochs_done >= self.settings.trainer.max_epochs:
            return []
        patience = self.settings.patience
        return [n for n, curve in enumerate(self.curves) if not curve.has_stalled(patience)]

    def data(self, corpus: Corpus) -> ForestDataModule:
        return ForestDataModule(corpus, self.network, self.settings)

    def new_optimizer(self) -> torch.optim.Optimizer:
        # Adam works element by element, so stacked seeds don't affect one another.
        return torch.optim.Adam(
            self.network.parameters(),
            lr=self.settings.optimizer.learning_rate,
            weight_decay=self.settings.optimizer.weight_decay,
            fused=True,
            capturable=self.settings.trainer.cuda_graphs,
        )

    def configure_optimizers(self) -> torch.optim.Optimizer:
        optimizer = self.new_optimizer()
        optimizer.load_state_dict(optimizer.state_dict() | {"state": self.resumed_moments})
        return optimizer

    def on_train_epoch_start(self) -> None:
        loader: Any = self.trainer.train_dataloader
        loader.epoch = self.epochs_done
        if self._running != self.running():
            self._running = self.running()
            self._running_index = torch.tensor(self._running, device=self.device)
            self._graphs = StepGraphs() if self.settings.trainer.cuda_graphs else None
        self._train_loss = torch.zeros(len(self._running), device=self.device)
        self._validation_loss = torch.zeros_like(self._train_loss)
        self._comparisons: list[list[Comparison]] = [[] for _ in self._running]

    def training_step(self, batch: LabelledBatch, batch_idx: int) -> Tensor | None:
        if self._graphs:
            self._train_loss += self._graphs.run(batch, lambda: self._whole_step(batch))
            return None
        losses = self._mean_losses(batch, batch_idx)
        self._train_loss += losses.detach()
        # DDP averages the processes' gradients, and these parts of one batch must add up.
        return losses.sum() * self.trainer.world_size

    def _whole_step(self, batch: LabelledBatch) -> Tensor:
        optimizer = self.trainer.optimizers[0]
        optimizer.zero_grad()
        losses = self._mean_losses(batch)
        losses.sum().backward()
        optimizer.step()
        return losses.detach()

    def validation_step(self, batch: LabelledBatch, batch_idx: int) -> None:
        if not batch.examples:
            return
        outputs = self._outputs(batch)
        self._validation_loss += self.network.losses(batch.inputs, outputs, batch.keep).sum(dim=1)
        for comparisons, own in zip(self._comparisons, self._compare(batch, outputs), strict=True):
            comparisons += own

    def _compare(self, batch: LabelledBatch, outputs: Tensor) -> Iterator[Iterator[Comparison]]:
        for predictions in self.network.read(batch.inputs, outputs):
            yield map(compare, batch.examples, predictions)

    def _gather(self) -> None:
        """Pool the processes' parts, so that all see each sentence once and decide alike."""
        parts: list[Any] = [None] * self.trainer.world_size
        torch.distributed.all_gather_object(parts, self._comparisons)
        self._comparisons = [list(chain(*seed)) for seed in zip(*parts, strict=True)]
        torch.distributed.all_reduce(self._train_loss)
        torch.distributed.all_reduce(self._validation_loss)

    def on_validation_epoch_end(self) -> None:
        if self.trainer.world_size > 1:
            self._gather()
        words = sum(len(comparison.source) for comparison in self._comparisons[0])
        train_losses = (self._train_loss / self.trainer.num_training_batches).tolist()
        validation_losses = (self._validation_loss / words).tolist()
        for position, train_loss, loss, comparisons in zip(
            self._running, train_losses, validation_losses, self._comparisons, strict=True
        ):
            curve = self.curves[position]
            if not math.isfinite(train_loss + loss):
                raise TreepruneError(
                    f"The loss of seed {curve.seed} is not finite in epoch {curve.epochs + 1}. "
                    "Try a lower optimizer.learning_rate."
                )
            curve.train_losses.append(train_loss)
            curve.validations.append({"loss": loss} | corpus_metrics(comparisons))
            if curve.best_epoch == curve.epochs:
                self._remember(position)
        self.trainer.should_stop = not self.running()

    def _remember(self, position: int) -> None:
        for best, now in zip(self.best.parameters(), self.network.parameters(), strict=True):
            best.data[position] = now.data[position]

    def _outputs(self, batch: LabelledBatch, step: int | None = None) -> Tensor:
        """Run the seeds that have not stopped; in a training step, with dropout."""
        mask = None if step is None else self._dropout_mask(batch, step)
        weights: dict[str, Tensor] = dict(self.network.named_parameters())
        if len(self._running) < len(self.curves):
            weights = {name: w.index_select(0, self._running_index) for name, w in weights.items()}
        outputs: Tensor = functional_call(self.network, weights, (batch.inputs, mask))
        return outputs

    def _mean_losses(self, batch: LabelledBatch, step: int | None = None) -> Tensor:
        losses = self.network.losses(batch.inputs, self._outputs(batch, step), batch.keep)
        return losses.sum(dim=1) * batch.weight

    def _dropout_mask(self, batch: LabelledBatch, step: int) -> Tensor | None:
        """Drawn from the seed, epoch and step alone, so stacking and resuming don't change it."""
        rate = self.settings.model.dropout
        if not rate:
            return None
        encoder: Any = self.network.encoder
        shape = (len(batch.keep), encoder.state_size)
        keys = [
            (self.curves[n].seed, self.epochs_done, step, self.global_rank) for n in self._running
        ]
        draws = np.stack([np.random.default_rng(key).random(shape, np.float32) for key in keys])
        return (torch.from_numpy(draws).to(self.device) >= rate) / (1 - rate)
