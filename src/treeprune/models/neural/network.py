"""An encoder and a head, for one seed or a stack of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

from treeprune.models.neural.cell import Cell
from treeprune.models.neural.encoders import ENCODERS
from treeprune.models.neural.forest import Forest
from treeprune.models.neural.heads import DROPPED, HEADS
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Architecture:
    encoder: str
    head: str
    memory_size: int


@dataclass(frozen=True)
class Batch:
    trees: Sequence[Tree]
    forests: tuple[Forest, ...]
    words: Tensor
    """[words]: the numbers of all the trees' words, in order."""

    def to(self, device: torch.device) -> "Batch":
        forests = tuple(forest.to(device) for forest in self.forests)
        return replace(self, forests=forests, words=self.words.to(device))


@dataclass(frozen=True, slots=True)
class Prediction:
    """One seed's answer for one sentence."""

    probabilities: list[float]
    keep: list[bool]
    words: list[str]
    """The kept words. The vectorial head may put another dictionary word in a word's place."""


class Network(nn.Module):
    tag_vectors: Tensor
    word_vectors: Tensor

    def __init__(
        self, architecture: Architecture, embedding: Embedding, seeds: Sequence[int]
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = embedding.vocabulary
        size = len(self.vocabulary.tags)
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        encoder = ENCODERS[architecture.encoder]
        self.encoder = encoder(generators, self.vocabulary, architecture.memory_size)
        self.head = HEADS[architecture.head](generators, self.encoder.state_size, size)
        # An unknown tag is all zeros.
        self.register_buffer("tag_vectors", torch.eye(1 + size)[:, 1:].clone(), persistent=False)
        self.register_buffer("word_vectors", embedding.word_vectors.clone())

    def use_compiled_cells(self) -> None:
        for module in self.modules():
            if isinstance(module, Cell):
                module.compiled = True

    def batch(self, trees: Sequence[Tree]) -> Batch:
        words = self.vocabulary.number_words(word for tree in trees for word in tree.words())
        batch = Batch(trees, self.encoder.forests(trees), torch.tensor(words))
        return batch.to(self.word_vectors.device)

    def forward(self, batch: Batch, dropout_mask: Tensor | None = None) -> Tensor:
        """Return the head's outputs, [seeds, words, output size]."""
        states = self.encoder(batch.forests, self.tag_vectors, self.word_vectors)
        outputs: Tensor = self.head(states if dropout_mask is None else states * dropout_mask)
        return outputs

    def read(self, batch: Batch, outputs: Tensor) -> Iterator[list[Prediction]]:
        """Turn outputs into each seed's predictions for the batch's sentences."""
        sources = [tree.words() for tree in batch.trees]
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, sources), initial=0))]
        probabilities = self.head.probabilities(outputs, batch.words, self.word_vectors)
        emitted = self.head.emit(outputs, batch.words, self.word_vectors)
        # A word that is emitted as itself is copied from the source, as an unknown one is.
        emitted = torch.where(emitted == batch.words, UNKNOWN, emitted)
        for scores, numbers in zip(probabilities.tolist(), emitted.tolist(), strict=True):
            yield [
                self._prediction(source, scores[span], numbers[span])
                for source, span in zip(sources, spans, strict=True)
            ]

    def _prediction(self, source: list[str], scores: list[float], emitted: list[int]) -> Prediction:
        words = [
            word if number == UNKNOWN else self.vocabulary.words[number - 1]
            for word, number in zip(source, emitted, strict=True)
            if number != DROPPED
        ]
        return Prediction(scores, [number != DROPPED for number in emitted], words)

    @torch.no_grad()
    def predict(self, trees: Sequence[Tree], *, batch_size: int = 64) -> list[Prediction]:
        """The first seed's predictions; a loaded model has only one."""
        predictions: list[Prediction] = []
        for start in range(0, len(trees), batch_size):
            batch = self.batch(trees[start : start + batch_size])
            predictions += next(self.read(batch, self(batch)))
        return predictions
