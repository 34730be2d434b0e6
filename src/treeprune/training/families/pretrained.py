"""The Learner and the batches of a pretrained encoder, which trains one seed at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.metrics import Comparison
from treeprune.evaluation.predictions import compare_all, hint_for
from treeprune.training.config.sections import PretrainedSettings
from treeprune.training.lightning.data import Batches, ForestDataModule, LabelledBatch
from treeprune.training.lightning.module import Learner

WARM_UP = 0.05
NEW_WEIGHTS_RATE = 10
"""Adapters and new layers learn so many times faster than pretrained weights."""
BATCHES_SORTED_TOGETHER = 30


class LikeLengths(Batches):
    """Batches of like length, drawn anew on each pass over the examples, and built when needed."""

    def __init__(self, data: "TuningDataModule", examples: Sequence[Example]) -> None:
        self.data, self.examples = data, examples
        super().__init__([], seed=data.seed, per_epoch=data.steps_an_epoch)
        self.per_pass = -(-len(examples) // data.batch_size)

    def _pass(self, number: int, steps: range) -> Iterator[LabelledBatch]:
        chance = np.random.default_rng([self.data.seed, self.data.own_seed, number])
        order, size = chance.permutation(len(self.examples)).tolist(), self.data.batch_size
        span = size * BATCHES_SORTED_TOGETHER
        for start in range(0, len(order), span):
            part = slice(start, start + span)
            order[part] = sorted(order[part], key=lambda n: len(self.examples[n].keep))
        starts = size * chance.permutation(self.per_pass)
        is_told = chance.random(len(order)) < self.data.rate_share
        for start in starts[steps.start : steps.stop]:
            own = order[start : start + size]
            hints = [hint_for(self.examples[n], with_rate=is_told[n]) for n in own]
            yield self.data.labelled([self.examples[n] for n in own], hints)


class TuningDataModule(ForestDataModule):
    def __init__(self, corpus: Corpus, learner: Learner) -> None:
        super().__init__(corpus, learner.network, learner.settings)
        assert isinstance(learner.settings.model, PretrainedSettings)
        self.rate_share = learner.settings.model.rate_share
        # Seeds that start from the same weights would otherwise differ only in their dropout.
        self.own_seed = learner.curves[0].seed

    def train_dataloader(self) -> Batches:
        return LikeLengths(self, self.corpus.train)

    def val_dataloader(self) -> Batches:
        return Batches(self._batches(sorted(self.corpus.validation, key=lambda e: len(e.keep))))


class TuningLearner(Learner):
    def data(self, corpus: Corpus) -> ForestDataModule:
        return TuningDataModule(corpus, self)

    def new_optimizer(self) -> torch.optim.Optimizer:
        groups: dict[int, list[Tensor]] = {1: [], NEW_WEIGHTS_RATE: []}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                is_pretrained = name.startswith("encoder.") and "lora_" not in name
                groups[1 if is_pretrained else NEW_WEIGHTS_RATE].append(parameter)
        return torch.optim.AdamW(
            [{"params": own, "pace": pace} for pace, own in groups.items()],
            weight_decay=self.settings.optimizer.weight_decay,
            betas=(0.9, 0.98),
            fused=True,
        )

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        """Warm the learning rate up, and then let it fall to zero at the last epoch's end."""
        epochs = self.epochs_done + (batch_idx + 0.5) / self.trainer.num_training_batches
        done = epochs / self.settings.trainer.max_epochs
        rate = self.settings.optimizer.learning_rate * min(done / WARM_UP, 1 - done)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = group["pace"] * rate

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)

    def _outputs(self, batch: LabelledBatch, step: int | None = None) -> Tensor:
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            # Dropout follows from the seed, epoch and step alone, so resuming doesn't change it.
            key = (self.curves[0].seed, self.epochs_done, step or 0, self.global_rank)
            torch.manual_seed(int(np.random.default_rng(key).integers(2**63)))
            outputs: Tensor = self.network(batch.inputs)
        return outputs

    def _compare(self, batch: LabelledBatch, outputs: Tensor) -> Iterator[Iterator[Comparison]]:
        predictions = next(self.network.read(batch.inputs, outputs))
        yield iter(compare_all(self.network, batch.examples, predictions))

    def _remember(self, position: int) -> None:
        self.best.load_state_dict(self.network.state_dict())
