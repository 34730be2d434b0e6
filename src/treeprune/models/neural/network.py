"""An encoder and a head, for one seed or a stack of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

import torch
from torch import Tensor, nn

from treeprune.errors import InputError
from treeprune.keys import Choice, make
from treeprune.models.neural.cell import Cell
from treeprune.models.neural.embeddings import ngram_means
from treeprune.models.neural.encoders import Encoder
from treeprune.models.neural.heads import NO_WORD, Head
from treeprune.models.neural.vocabulary import UNKNOWN, Embedding
from treeprune.models.scorer import Hint, Prediction, Scorer
from treeprune.registry import HEADS, MODELS
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Architecture:
    encoder: str
    head: str
    memory_size: int
    options: dict[str, Any] = field(default_factory=dict)
    """The values of the encoder's own keys."""
    tune_words: bool = False
    learn_tags: bool = False
    head_options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Batch:
    trees: Sequence[Tree]
    forests: tuple[Any, ...]
    words: Tensor
    """[words]: the numbers of all the trees' words, in order."""
    spelt: Tensor | None = None
    """[unknown words, width]: FastText's vectors, which follow the known words' in the table."""

    def to(self, device: torch.device) -> "Batch":
        forests = tuple(forest.to(device) for forest in self.forests)
        return replace(self, forests=forests, words=self.words.to(device))


class Network(Scorer):
    kind = "network"
    encoder: Encoder
    head: Head
    tag_vectors: Tensor
    word_vectors: Tensor
    ngram_vectors: Tensor | None

    def __init__(
        self, architecture: Architecture, embedding: Embedding, seeds: Sequence[int]
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.vocabulary = embedding.vocabulary
        size = embedding.word_vectors.shape[1]
        generators = [torch.Generator().manual_seed(seed) for seed in seeds]
        encoder = Choice(architecture.encoder, architecture.options)
        head = Choice(architecture.head, architecture.head_options)
        self.stack_size = len(seeds)
        # Ordinary layers, which a plugin may use, draw from PyTorch's own generator.
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seeds[0])
            self.encoder = make(MODELS, encoder, generators, size, architecture.memory_size)
            self.head = make(HEADS, head, generators, self.encoder.state_size, size)
        self._check_seed_axis()
        # An unknown tag is all zeros.
        tags = torch.eye(1 + len(self.vocabulary.tags), 1 + size)[:, 1:].clone()
        self.register_buffer("tag_vectors", tags, persistent=False)
        self.register_buffer("word_vectors", embedding.word_vectors.clone())
        self.register_buffer("ngram_vectors", embedding.ngram_vectors)
        # Each seed learns its own change to the tables that the seeds share.
        self.tag_changes = _zeros(seeds, tags) if architecture.learn_tags else None
        self.word_changes = _zeros(seeds, self.word_vectors) if architecture.tune_words else None

    def _check_seed_axis(self) -> None:
        for name, parameter in self.named_parameters():
            if self.stack_size > 1 and parameter.shape[:1] != (self.stack_size,):
                raise InputError(
                    f"The parameter {name} has no leading axis for the {self.stack_size} seeds. "
                    "Make it with stacked_parameter, or set stacks = False in its class."
                )

    def embedding(self) -> Embedding:
        return Embedding(self.vocabulary, self.word_vectors, self.ngram_vectors)

    def cells(self) -> list[Cell]:
        return [module for module in self.modules() if isinstance(module, Cell)]

    def use_compiled_cells(self, compiled: bool = True) -> None:
        for cell in self.cells():
            cell.compiled = compiled

    def batch(self, trees: Sequence[Tree], hints: Sequence[Hint] | None = None) -> Batch:
        vocabulary, words = self.vocabulary, [word for tree in trees for word in tree.words()]
        numbers, spelt = torch.tensor(vocabulary.number_words(words)), None
        if self.ngram_vectors is not None and (unknown := vocabulary.unknown(words)):
            spelt = ngram_means(unknown, self.ngram_vectors) * self.word_vectors[UNKNOWN].norm()
            vocabulary = replace(vocabulary, words=vocabulary.words + unknown)
        return Batch(trees, self.encoder.forests(trees, vocabulary), numbers, spelt).to(self.device)

    def forward(self, batch: Batch, dropout_mask: Tensor | None = None) -> Tensor:
        """Return the head's outputs, [seeds, words, output size]."""
        tags, words = self.tag_vectors, self.word_vectors
        if self.tag_changes is not None:
            tags = tags + self.tag_changes
        if self.word_changes is not None:
            words = words + self.word_changes
        if batch.spelt is not None:
            words = torch.cat(
                [words, batch.spelt.to(words).expand(*words.shape[:-2], -1, -1)], dim=-2
            )
        states = self.encoder(batch.forests, tags, words)
        outputs: Tensor = self.head(
            states if dropout_mask is None else states * dropout_mask.to(states)
        )
        return outputs

    def losses(self, batch: Batch, outputs: Tensor, keep: Tensor) -> Tensor:
        return self.head.losses(outputs, batch.words, keep, self.word_vectors)

    def shift(self, logits: float, position: int = 0) -> None:
        self.head.shift(logits, position)

    def read(self, batch: Batch, outputs: Tensor) -> Iterator[list[Prediction]]:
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
            if number != NO_WORD
        ]
        return Prediction(scores, [number != NO_WORD for number in emitted], words)


def _zeros(seeds: Sequence[int], table: Tensor) -> nn.Parameter:
    return nn.Parameter(table.new_zeros(len(seeds), *table.shape))
