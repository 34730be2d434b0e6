"""Output layers (Bacciu and Bruno 2018, III-B). `head=NAME` picks one."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cosine_similarity, normalize

from treeprune.models.neural.cell import stacked_parameter
from treeprune.registry import register

NO_WORD = -1


class Head(nn.Module):
    """A head turns each word's state into a choice: out = W_h h + W_c c + b, for each seed.

    Below, outputs is [seeds, words, output size]; words and keep are [words]; dictionary is
    [vocabulary, vector size].
    """

    stacks: ClassVar[bool] = True
    """Set it to False if a parameter has no leading seed axis. Seeds then train in turn."""
    has_threshold: ClassVar[bool] = False
    """Whether `shift` can move the point at which words stay, as `target_rate` needs."""

    def __init__(self, seeds: Sequence[Generator], state_size: int, vector_size: int) -> None:
        super().__init__()
        size = self.output_size(vector_size)
        self.weight = stacked_parameter(seeds, state_size, size, fan=state_size)
        self.bias = stacked_parameter(seeds, 1, size, fan=state_size)

    def forward(self, states: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, states, self.weight)

    def output_size(self, vector_size: int) -> int:
        raise NotImplementedError

    def losses(self, outputs: Tensor, words: Tensor, keep: Tensor, dictionary: Tensor) -> Tensor:
        """Return each word's loss: [seeds, words]."""
        raise NotImplementedError

    def probabilities(self, outputs: Tensor, words: Tensor, dictionary: Tensor) -> Tensor:
        """Return how strongly to keep each word, from 0 to 1: [seeds, words]."""
        raise NotImplementedError

    def emit(self, outputs: Tensor, words: Tensor, dictionary: Tensor) -> Tensor:
        """Return the number of the word that each leaf emits, or NO_WORD: [seeds, words]."""
        return torch.where(self.probabilities(outputs, words, dictionary) >= 0.5, words, NO_WORD)

    def shift(self, logits: float, position: int) -> None:
        """Add to every word's log-odds of staying, for the seed at one position of the stack."""
        self.bias.data[position] += logits


@register("head", "binary")
class BinaryHead(Head):
    """σ(out) is the probability that the word stays."""

    has_threshold = True

    def output_size(self, vector_size: int) -> int:
        return 1

    def losses(self, outputs: Tensor, words: Tensor, keep: Tensor, dictionary: Tensor) -> Tensor:
        logits = outputs[..., 0]
        targets = keep.to(logits.dtype).expand_as(logits)
        return binary_cross_entropy_with_logits(logits, targets, reduction="none")

    def probabilities(self, outputs: Tensor, words: Tensor, dictionary: Tensor) -> Tensor:
        return outputs[..., 0].sigmoid()


@register("head", "vectorial")
class VectorialHead(Head):
    """out aims at the word's own vector, or at NULL, all ones; the nearest by cosine is emitted."""

    def output_size(self, vector_size: int) -> int:
        return vector_size

    def losses(self, outputs: Tensor, words: Tensor, keep: Tensor, dictionary: Tensor) -> Tensor:
        return (outputs - torch.where(keep[:, None], dictionary[words], 1.0)).square().mean(dim=-1)

    def probabilities(self, outputs: Tensor, words: Tensor, dictionary: Tensor) -> Tensor:
        """Take the cosine to the word less that to NULL, and scale it so that a tie gives 0.5."""
        to_word = cosine_similarity(outputs, dictionary[words], dim=-1)
        to_null = cosine_similarity(outputs, torch.ones_like(dictionary[0]), dim=-1)
        return 0.5 + (to_word - to_null) / 4

    def emit(self, outputs: Tensor, words: Tensor, dictionary: Tensor) -> Tensor:
        candidates = normalize(torch.cat([torch.ones_like(dictionary[:1]), dictionary]), dim=1)
        # NULL is candidate 0, so it becomes NO_WORD. One seed at a time bounds the memory.
        return torch.stack([(seed @ candidates.T).argmax(dim=1) - 1 for seed in outputs])
