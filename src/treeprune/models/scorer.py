"""What training, testing and compressing ask of any model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from treeprune.models.neural.vocabulary import Embedding
from treeprune.trees.tree import Tree

THRESHOLD = 0.5


@dataclass(frozen=True, slots=True)
class Hint:
    """What is known about the wanted compression. A network may ignore it."""

    annotator: str | None = None
    rate: float | None = None
    """The share of the words to keep."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """One seed's answer for one sentence."""

    probabilities: list[float]
    keep: list[bool]
    words: list[str]
    """The kept words. The vectorial head may put another dictionary word in a word's place."""


def at_threshold(
    source: Sequence[str], probabilities: list[float], threshold: float = THRESHOLD
) -> Prediction:
    keep = [probability >= threshold for probability in probabilities]
    return Prediction(probabilities, keep, list(compress(source, keep)))


class Scorer(nn.Module):
    """A model that scores words. Calling it with a batch gives [seeds, words, output size]."""

    kind: ClassVar[str]
    """The registered kind that saves and loads it."""
    tests_on_gpu: ClassVar[bool] = False
    """Whether a GPU is worth it for testing. A CPU gives the same figures everywhere."""
    reads_rate = False
    """Whether a hint's rate changes the scores."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def embedding(self) -> Embedding | None:
        """Return the model's word vectors, if it has any of its own."""
        return None

    def batch(self, trees: Sequence[Tree], hints: Sequence[Hint] | None = None) -> Any:
        raise NotImplementedError

    def losses(self, batch: Any, outputs: Tensor, keep: Tensor) -> Tensor:
        """Return each word's loss: [seeds, words]."""
        raise NotImplementedError

    def read(self, batch: Any, outputs: Tensor) -> Iterator[list[Prediction]]:
        """Turn outputs into each seed's predictions for the batch's sentences."""
        raise NotImplementedError

    def shift(self, logits: float, position: int = 0) -> None:
        """Add to every word's log-odds of staying, for one seed of the stack."""
        raise NotImplementedError

    def for_inference(self, device: torch.device | str = "cpu") -> Self:
        """Move to the device, and trade the ability to train for speed."""
        return self.to(device)

    def groups(self, trees: Sequence[Tree]) -> Sequence[Sequence[int]]:
        """Return the positions of the trees to predict together."""
        return [range(len(trees))[start : start + 64] for start in range(0, len(trees), 64)]

    @torch.no_grad()
    def predict(
        self, trees: Sequence[Tree], hints: Sequence[Hint] | None = None
    ) -> list[Prediction]:
        """Return the first seed's predictions. A loaded model has only one seed."""
        found: dict[int, Prediction] = {}
        for group in self.groups(trees):
            batch = self.batch([trees[n] for n in group], hints and [hints[n] for n in group])
            found.update(zip(group, next(self.read(batch, self(batch))), strict=True))
        return [found[n] for n in range(len(trees))]
