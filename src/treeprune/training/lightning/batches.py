"""Batches of examples, and the order in which an epoch serves them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from treeprune.corpora.corpus import Example
from treeprune.evaluation.predictions import hint_for
from treeprune.models.scorer import Hint, Scorer

BATCHES_SORTED_TOGETHER = 30
AnyBatch = TypeVar("AnyBatch")


@dataclass(frozen=True)
class DataNeeds:
    """A model tells the data module how to read and batch its corpus."""

    reads_trees: bool = True
    by_length: bool = False
    """Whether to draw batches of like length anew on each pass, as padded inputs need."""
    seed: int = 0
    """With `by_length`, this seed varies the batches beside the data's own."""
    rate_share: float = 0.0
    """With `by_length`, this share of the training sentences is told its compression rate."""


@dataclass(frozen=True)
class ProcessShare:
    """One process's share of a batch, ready for the network."""

    examples: Sequence[Example]
    inputs: Any
    """What the network's `batch` made of the trees."""
    keep: Tensor
    """[words]."""
    weight: float
    """Each word's weight in the loss. It is 0 when this process only pads the step."""


class ExampleBatch:
    """A whole batch of examples. Each process takes its own share of it in the module.

    It is no dataclass, so that Lightning does not search its trees for tensors to move.
    """

    def __init__(self, examples: Sequence[Example], hints: Sequence[Hint] | None = None) -> None:
        self.examples = examples
        self.hints = hints or list(map(hint_for, examples))
        self._shares: dict[object, ProcessShare] = {}

    def share(self, network: Scorer, network_id: object, rank: int, processes: int) -> ProcessShare:
        """Prepare one process's share for a network, and keep it for the next epoch.

        Every process must take every step, so one that gets no sentence runs one unweighted.
        """
        if (key := (network_id, network.device, rank, processes)) not in self._shares:
            whole, own = self.examples, self.examples[rank::processes]
            part = slice(rank, None, processes) if own else slice(1)
            with torch.inference_mode(False):
                inputs = network.batch([example.tree for example in whole[part]], self.hints[part])
                labels = [stays for example in whole[part] for stays in example.keep]
                keep = torch.tensor(labels, device=network.device)
            weight = bool(own) / sum(len(example.keep) for example in whole)
            self._shares = {key: ProcessShare(own, inputs, keep, weight)}
        return self._shares[key]

    def __len__(self) -> int:
        return len(self.examples)


def in_batches(examples: Sequence[Example], size: int) -> list[ExampleBatch]:
    return [ExampleBatch(examples[n : n + size]) for n in range(0, len(examples), size)]


class InOrder(Generic[AnyBatch]):
    """A loader of ready batches. Lightning would take a plain list for a list of loaders."""

    def __init__(self, batches: list[AnyBatch]) -> None:
        self.batches = batches

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Iterator[AnyBatch]:
        return iter(self.batches)


@dataclass
class Position:
    """How far training has come. A checkpoint from within an epoch goes on from here."""

    epoch: int = 0
    served: int = 0


class Epochs:
    """A training loader whose order depends on its seed and the epoch alone.

    An epoch is one pass, or else the next `per_epoch` batches of pass after pass.
    """

    def __init__(self, per_pass: int, per_epoch: int | None, position: Position) -> None:
        self.per_pass, self.per_epoch, self.position = per_pass, per_epoch, position
        self._is_led_by_trainer = False

    @property
    def sampler(self) -> "Epochs":
        """Lightning tells a loader's sampler which epoch begins."""
        return self

    def set_epoch(self, epoch: int) -> None:
        self._is_led_by_trainer = True
        if epoch != self.position.epoch:
            self.position.epoch, self.position.served = epoch, 0

    def state_dict(self) -> dict[str, int]:
        return dict(vars(self.position))

    def load_state_dict(self, state: dict[str, int]) -> None:
        vars(self.position).update(state)

    def __len__(self) -> int:
        return self.per_epoch or self.per_pass

    def __iter__(self) -> Iterator[ExampleBatch]:
        # A generator, so that the epoch is read at the first batch: Lightning calls iter() earlier.
        position = self.position
        if not self._is_led_by_trainer or position.served >= len(self):
            position.served = 0
        while position.served < len(self):
            number, first = divmod(position.epoch * len(self) + position.served, self.per_pass)
            steps = range(first, min(self.per_pass, first + len(self) - position.served))
            for batch in self._pass(number, steps):
                position.served += 1
                yield batch

    def _pass(self, number: int, steps: range) -> Iterator[ExampleBatch]:
        raise NotImplementedError


class FixedBatches(Epochs):
    """The batches stay the same, so their forests are built once. Only their order changes."""

    def __init__(
        self, batches: list[ExampleBatch], *, seed: int, per_epoch: int | None, position: Position
    ) -> None:
        super().__init__(len(batches), per_epoch, position)
        self.batches, self.seed = batches, seed

    def _pass(self, number: int, steps: range) -> Iterator[ExampleBatch]:
        order = np.arange(self.per_pass)
        np.random.default_rng([self.seed, number]).shuffle(order)
        return (self.batches[order[step]] for step in steps)


class LikeLengths(Epochs):
    """Batches of like length are drawn anew on each pass over the examples."""

    def __init__(
        self,
        examples: Sequence[Example],
        size: int,
        needs: DataNeeds,
        *,
        seed: int,
        per_epoch: int | None,
        position: Position,
    ) -> None:
        super().__init__(-(-len(examples) // size), per_epoch, position)
        self.examples, self.size, self.needs, self.seed = examples, size, needs, seed

    def _pass(self, number: int, steps: range) -> Iterator[ExampleBatch]:
        chance = np.random.default_rng([self.seed, self.needs.seed, number])
        order, size = chance.permutation(len(self.examples)).tolist(), self.size
        span = size * BATCHES_SORTED_TOGETHER
        for start in range(0, len(order), span):
            part = slice(start, start + span)
            order[part] = sorted(order[part], key=lambda n: len(self.examples[n].keep))
        starts = size * chance.permutation(self.per_pass)
        is_told = chance.random(len(order)) < self.needs.rate_share
        for start in starts[steps.start : steps.stop]:
            own = order[start : start + size]
            hints = [hint_for(self.examples[n], with_rate=is_told[n]) for n in own]
            yield ExampleBatch([self.examples[n] for n in own], hints)
