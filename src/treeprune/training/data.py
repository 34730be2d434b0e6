"""The DataModule: forests that are built once and stay on the device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule
from torch import Tensor

from treeprune.corpora.corpus import Corpus, Example
from treeprune.models.neural.network import Batch, Network


@dataclass(frozen=True)
class LabelledBatch:
    """One process's part of a batch."""

    examples: Sequence[Example]
    inputs: Batch
    keep: Tensor
    """[words]."""
    weight: float
    """Of each word: 1 / the words of the whole batch, or 0 in a part that only stands in."""


def labelled_batch(
    network: Network, whole: Sequence[Example], *, rank: int = 0, processes: int = 1
) -> LabelledBatch:
    """Every process must take every step, so one that gets no sentence runs one without weight."""
    own = whole[rank::processes]
    inputs = network.batch([example.tree for example in own or whole[:1]])
    keep = [stays for example in own or whole[:1] for stays in example.keep]
    weight = bool(own) / sum(len(example.keep) for example in whole)
    return LabelledBatch(own, inputs, torch.tensor(keep, device=inputs.words.device), weight)


class Batches:
    """The same batches every epoch. Given a seed, their order depends on it and the epoch alone."""

    def __init__(self, batches: list[LabelledBatch], *, seed: int | None = None) -> None:
        self.batches = batches
        self.seed = seed
        self.epoch = 0

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[LabelledBatch]:
        # A generator, so that the epoch is read at the first batch: Lightning calls iter() earlier.
        order = np.arange(len(self))
        if self.seed is not None:
            np.random.default_rng([self.seed, self.epoch]).shuffle(order)
        yield from (self.batches[index] for index in order)


class ForestDataModule(LightningDataModule):
    def __init__(self, corpus: Corpus, network: Network, *, batch_size: int, seed: int) -> None:
        super().__init__()
        self.corpus = corpus
        self.network = network
        self.batch_size = batch_size
        self.seed = seed

    def train_dataloader(self) -> Batches:
        order = np.random.default_rng(self.seed).permutation(len(self.corpus.train))
        shuffled = [self.corpus.train[index] for index in order]
        return Batches(self._batches(shuffled), seed=self.seed)

    def val_dataloader(self) -> Batches:
        return Batches(self._batches(self.corpus.validation))

    def _batches(self, examples: Sequence[Example]) -> list[LabelledBatch]:
        assert self.trainer is not None
        size, rank, processes = self.batch_size, self.trainer.global_rank, self.trainer.world_size
        return [
            labelled_batch(self.network, examples[n : n + size], rank=rank, processes=processes)
            for n in range(0, len(examples), size)
        ]

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        return batch
