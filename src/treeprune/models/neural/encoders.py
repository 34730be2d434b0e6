"""Encoders turn sentences into one state a word. `model=NAME` picks one."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Generator, Tensor, nn

from treeprune.files.registry import Registry
from treeprune.models.neural.cell import Cell
from treeprune.models.neural.forest import Forest, Paths, plant
from treeprune.models.neural.vocabulary import Vocabulary
from treeprune.trees.tree import Tree


class Encoder(nn.Module):
    """Every parameter has a leading seed axis."""

    stacks: ClassVar[bool] = True
    """False for an encoder that takes only one seed at a time."""

    def __init__(self, seeds: Sequence[Generator], vocabulary: Vocabulary, memory_size: int):
        super().__init__()
        self.vocabulary = vocabulary
        self.state_size = 2 * memory_size

    def forests(self, trees: Sequence[Tree]) -> tuple[Forest, ...]:
        """Prepare a batch. Training does this once, not once an epoch."""
        raise NotImplementedError

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        """Return [seeds, words, state_size], given the tables of tag and word vectors."""
        raise NotImplementedError


ENCODERS: Registry[Encoder] = Registry("model")


def _chain(labels: Sequence[int], *, backwards: bool = False) -> Paths:
    """A sequence, as the tree in which each word is the child of the one before."""
    step = -1 if backwards else 1
    return Paths(labels[::step], range(-1, len(labels) - 1), range(len(labels))[::step])


@ENCODERS.register("td_tree_lstm")
class TopDownTreeLSTM(Encoder):
    """Bacciu and Bruno (2018): a word's state is that of an LSTM run from the root down to it."""

    def __init__(self, seeds: Sequence[Generator], vocabulary: Vocabulary, memory_size: int):
        super().__init__(seeds, vocabulary, memory_size)
        self.cell = Cell(seeds, len(vocabulary.tags), memory_size)

    def forests(self, trees: Sequence[Tree]) -> tuple[Forest, ...]:
        return (plant(map(self._paths, trees)),)

    def _paths(self, tree: Tree) -> Paths:
        # Words are numbered after the tags.
        first_word = 1 + len(self.vocabulary.tags)
        labels, leaves = self.vocabulary.number_tags(tree.labels), tree.leaves()
        for leaf, word in zip(leaves, self.vocabulary.number_words(tree.words()), strict=True):
            labels[leaf] = first_word + word
        return Paths(labels, tree.parents, leaves)

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        labels = forests[0].distinct_labels
        inputs = torch.where(
            labels[:, None] < len(tags),
            tags[labels.clamp(max=len(tags) - 1)],
            words[(labels - len(tags)).clamp(min=0)],
        )
        states: Tensor = self.cell(forests[0], inputs)
        return states


@ENCODERS.register("lstm")
class LSTM(Encoder):
    """The paper's sequence baseline: left to right, over the word vectors alone."""

    def __init__(self, seeds: Sequence[Generator], vocabulary: Vocabulary, memory_size: int):
        super().__init__(seeds, vocabulary, memory_size)
        self.cell = Cell(seeds, len(vocabulary.tags), memory_size)

    def forests(self, trees: Sequence[Tree]) -> tuple[Forest, ...]:
        return (plant(_chain(self.vocabulary.number_words(tree.words())) for tree in trees),)

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        states: Tensor = self.cell(forests[0], words[forests[0].distinct_labels])
        return states


@ENCODERS.register("bilstm")
class BiLSTM(Encoder):
    """The fair baseline: words and parts of speech, with half the units in each direction."""

    def __init__(self, seeds: Sequence[Generator], vocabulary: Vocabulary, memory_size: int):
        super().__init__(seeds, vocabulary, memory_size)
        units = (memory_size + 1) // 2
        self.cells = nn.ModuleList(Cell(seeds, 2 * len(vocabulary.tags), units) for _ in range(2))
        self.state_size = 4 * units

    def forests(self, trees: Sequence[Tree]) -> tuple[Forest, ...]:
        sentences = [self._labels(tree) for tree in trees]
        return tuple(
            plant(_chain(labels, backwards=backwards) for labels in sentences)
            for backwards in (False, True)
        )

    def _labels(self, tree: Tree) -> list[int]:
        """Number each pair of a word and its tag."""
        words = self.vocabulary.number_words(tree.words())
        tags = self.vocabulary.number_tags(tree.word_tags())
        tag_count = 1 + len(self.vocabulary.tags)
        return [word * tag_count + tag for word, tag in zip(words, tags, strict=True)]

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        labels = forests[0].distinct_labels
        inputs = torch.cat([words[labels // len(tags)], tags[labels % len(tags)]], dim=1)
        directions = zip(self.cells, forests, strict=True)
        return torch.cat([cell(forest, inputs) for cell, forest in directions], dim=-1)
