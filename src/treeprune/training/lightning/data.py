"""The DataModule: forests that are built once and stay on the device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor

from treeprune.corpora.corpus import Corpus, Example
from treeprune.evaluation.predictions import hint_for
from treeprune.models.scorer import Hint, Scorer
from treeprune.training.config.settings import Settings


@dataclass(frozen=True)
class LabelledBatch:
    """One process's part of a batch."""

    examples: Sequence[Example]
    inputs: Any
    """What the network's `batch` made of the trees."""
    keep: Tensor
    """[words]."""
    weight: float
    """Of each word: 1 / the words of the whole batch, or 0 in a part that only stands in."""


def labelled_batch(
    network: Scorer,
    whole: Sequence[Example],
    hints: Sequence[Hint] | None = None,
    *,
    rank: int = 0,
    processes: int = 1,
) -> LabelledBatch:
    """Every process must take every step, so one that gets no sentence runs one without weight."""
    own = whole[rank::processes]
    part = slice(rank, None, processes) if own else slice(1)
    hints = hints or list(map(hint_for, whole))
    inputs = network.batch([example.tree for example in whole[part]], hints[part])
    keep = [stays for example in whole[part] for stays in example.keep]
    weight = bool(own) / sum(len(example.keep) for example in whole)
    return LabelledBatch(own, inputs, torch.tensor(keep, device=network.device), weight)


class Batches:
    """The same batches on every pass. Given a seed, their order depends on it and the pass alone.

    An epoch is one pass, or else the next `per_epoch` batches of pass after pass.
    """

    def __init__(
        self, batches: list[LabelledBatch], *, seed: int | None = None, per_epoch: int | None = None
    ) -> None:
        self.batches = batches
        self.seed = seed
        self.per_pass, self.per_epoch = len(batches), per_epoch
        self.epoch = 0

    def __len__(self) -> int:
        return self.per_epoch or self.per_pass

    def __iter__(self) -> Iterator[LabelledBatch]:
        # A generator, so that the epoch is read at the first batch: Lightning calls iter() earlier.
        step, stop = self.epoch * len(self), (self.epoch + 1) * len(self)
        while step < stop:
            number, first = divmod(step, self.per_pass)
            steps = range(first, min(self.per_pass, first + stop - step))
            yield from self._pass(number, steps)
            step += len(steps)

    def _pass(self, number: int, steps: range) -> Iterator[LabelledBatch]:
        order = np.arange(self.per_pass)
        if self.seed is not None:
            np.random.default_rng([self.seed, number]).shuffle(order)
        return (self.batches[order[step]] for step in steps)


class ForestDataModule(LightningDataModule):
    def __init__(self, corpus: Corpus, network: Scorer, settings: Settings) -> None:
        super().__init__()
        self.corpus = corpus
        self.network = network
        self.batch_size = settings.batch_size
        self.seed = settings.data_seed
        self.steps_an_epoch = settings.epoch_size and -(-settings.epoch_size // self.batch_size)

    def train_dataloader(self) -> Batches:
        order = np.random.default_rng(self.seed).permutation(len(self.corpus.train))
        shuffled = [self.corpus.train[index] for index in order]
        return Batches(self._batches(shuffled), seed=self.seed, per_epoch=self.steps_an_epoch)

    def val_dataloader(self) -> Batches:
        return Batches(self._batches(self.corpus.validation))

    def labelled(
        self, examples: Sequence[Example], hints: Sequence[Hint] | None = None
    ) -> LabelledBatch:
        assert self.trainer is not None
        rank, processes = self.trainer.global_rank, self.trainer.world_size
        return labelled_batch(self.network, examples, hints, rank=rank, processes=processes)

    def _batches(self, examples: Sequence[Example]) -> list[LabelledBatch]:
        size = self.batch_size
        return [self.labelled(examples[n : n + size]) for n in range(0, len(examples), size)]

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        return batch
