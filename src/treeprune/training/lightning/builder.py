"""What the module asks of a neural family: how its networks are built and run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from treeprune.errors import InputError
from treeprune.files.locations import file_checksum
from treeprune.keys import Choice
from treeprune.models.neural.vocabulary import Embedding
from treeprune.models.scorer import Scorer
from treeprune.models.storage import locate_model
from treeprune.training.lightning.batches import DataNeeds
from treeprune.training.lightning.data import TreeDataModule

Built = TypeVar("Built", bound=Scorer)


@dataclass(frozen=True)
class Defaults:
    """A family trains with these unless the user chooses otherwise."""

    optimizer: Mapping[str, Any]
    learning_rate: float
    weight_decay: float
    scheduler: Mapping[str, Any]
    gradient_clip_val: float | None = None


@dataclass(frozen=True)
class Step:
    """Dropout follows from the seed and these alone, so stacking and resuming don't change it."""

    epoch: int
    batch: int
    rank: int

    def key(self, seed: int) -> tuple[int, int, int, int]:
        return seed, self.epoch, self.batch, self.rank

    @contextmanager
    def seeding(self, seed: int, device: torch.device) -> Iterator[None]:
        """Seed PyTorch's own generator, from which ordinary dropout layers draw."""
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            number = int(np.random.default_rng(self.key(seed)).integers(2**63))
            torch.default_generator.manual_seed(number)
            if device.type == "cuda":
                torch.cuda.default_generators[device.index].manual_seed(number)
            yield


@dataclass(frozen=True)
class Builder(ABC, Generic[Built]):
    """A builder holds the choices that define a network."""

    defaults: ClassVar[Defaults]

    model: Choice
    head: Choice
    embedding: Choice
    memory_size: int
    start_from: str | None

    @abstractmethod
    def check(self) -> None:
        """Raise if the choices conflict."""

    @abstractmethod
    def stacks(self) -> bool:
        """Say whether one network can hold several seeds."""

    @abstractmethod
    def data_needs(self, seed: int) -> DataNeeds: ...

    @abstractmethod
    def unused_keys(self) -> list[str]:
        """List the config's keys that change nothing here, so that reports leave them out."""

    @abstractmethod
    def check_sources(self) -> None:
        """Raise if an encoder, an earlier run or a vector file is missing or doesn't fit."""

    def checksums(self) -> dict[str, Callable[[], str]]:
        """Identify each input beside the corpus, under its config key."""
        start = self.start_from
        return {"start_from": lambda: file_checksum(locate_model(start))} if start else {}

    def cannot_start(self, fault: str) -> InputError:
        return InputError(f"start_from={self.start_from} {fault}, or start from another run.")

    def word_vectors(self, data: TreeDataModule) -> Embedding | None:
        """Return None for a model that brings its own."""
        return None

    @abstractmethod
    def build(self, data: TreeDataModule, seeds: Sequence[int]) -> Built: ...

    @abstractmethod
    def describe(self, network: Built) -> dict[str, Any]:
        """Return, as JSON values, all that `rebuild` needs."""

    @abstractmethod
    def rebuild(self, description: dict[str, Any], seeds: Sequence[int]) -> Built:
        """Make a network that the described one's weights can be loaded into."""

    def parameter_groups(self, network: Built) -> dict[float, list[Tensor]]:
        """Group the parameters by the factor on their learning rate."""
        return {1: list(network.parameters())}

    def choose_path(self, network: Built, *, compiled: bool, precision: str) -> None:
        """Switch the network between its compiled and its plain path, if it has both."""

    def outputs(
        self,
        network: Built,
        inputs: Any,
        seeds: Sequence[int],
        positions: Sequence[int],
        step: Step | None,
    ) -> Tensor:
        """Run the seeds at these positions of the stack. Only training has a `step`."""
        outputs: Tensor = network(inputs)
        return outputs

    def losses(self, network: Built, inputs: Any, outputs: Tensor, keep: Tensor) -> Tensor:
        """Return each word's loss: [seeds, words]."""
        return network.losses(inputs, outputs, keep)
