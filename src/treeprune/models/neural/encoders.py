"""Encoders turn sentences into one state a word. `model=NAME` picks one."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Generator, Tensor, nn

from treeprune.models.neural.cell import Cell
from treeprune.models.neural.forest import Forest, Paths, build_forest
from treeprune.models.neural.siblings import SiblingCell, sibling_paths
from treeprune.models.neural.two_way import TwoWayPass, WholeForest, build_whole_forest
from treeprune.models.neural.vocabulary import Vocabulary
from treeprune.registry import register
from treeprune.trees.tree import Tree


class Encoder(nn.Module):
    """An encoder gives each word a state. Every parameter has a leading seed axis."""

    family: ClassVar[str] = "stacked"
    stacks: ClassVar[bool] = True
    """Set it to False if a parameter has no leading seed axis. Seeds then train in turn."""

    def __init__(self, seeds: Sequence[Generator], vector_size: int, memory_size: int):
        super().__init__()
        self.state_size = 2 * memory_size

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        """Prepare a batch, as forests or tensors. Training does this once, not once an epoch."""
        raise NotImplementedError

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        """Return [seeds, words, state_size], given the tables of tag and word vectors.

        The tables are [rows, vector_size] or, where they are learned, [seeds, rows, vector_size].
        """
        raise NotImplementedError


def _chain(labels: Sequence[int], *, backwards: bool = False) -> Paths:
    """Turn a sequence into the tree in which each word is the child of the one before."""
    step = -1 if backwards else 1
    return Paths(labels[::step], range(-1, len(labels) - 1), range(len(labels))[::step])


def _vectors(symbols: Tensor, tags: Tensor, words: Tensor) -> Tensor:
    first_word = tags.shape[-2]
    return torch.where(
        symbols[:, None] < first_word,
        tags.index_select(-2, symbols.clamp(max=first_word - 1)),
        words.index_select(-2, (symbols - first_word).clamp(min=0)),
    )


@register("model", "td_tree_lstm")
class TopDownTreeLSTM(Encoder):
    """Bacciu and Bruno (2018): a word's state is that of an LSTM run from the root down to it."""

    def __init__(self, seeds: Sequence[Generator], vector_size: int, memory_size: int):
        super().__init__(seeds, vector_size, memory_size)
        self.cell = Cell(seeds, vector_size, memory_size)

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        return (
            build_forest(Paths(vocabulary.number_nodes(t), t.parents, t.leaves()) for t in trees),
        )

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        states: Tensor = self.cell(forests[0], _vectors(forests[0].distinct_labels, tags, words))
        return states


@register("model", "parent_sibling")
class ParentSibling(Encoder):
    """A node's state follows from its parent's and its preceding sibling's."""

    def __init__(self, seeds: Sequence[Generator], vector_size: int, memory_size: int):
        super().__init__(seeds, vector_size, memory_size)
        self.cell = SiblingCell(seeds, vector_size, memory_size)

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        return (build_forest(sibling_paths(tree, vocabulary.number_nodes(tree)) for tree in trees),)

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        inputs = _vectors(forests[0].distinct_labels // 2, tags, words)
        states: Tensor = self.cell(forests[0], inputs)
        return states


@register("model", "bidirectional")
class Bidirectional(Encoder):
    """An upward Child-Sum pass, whose states the top-down pass reads beside the labels."""

    def __init__(
        self,
        seeds: Sequence[Generator],
        vector_size: int,
        memory_size: int,
        *,
        top_down: bool = True,
        positions: bool = True,
    ):
        super().__init__(seeds, vector_size, memory_size)
        self.passes = TwoWayPass(
            seeds, vector_size, memory_size, top_down=top_down, positions=positions
        )

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        symbols = [n for tree in trees for n in vocabulary.number_nodes(tree)]
        return (build_whole_forest(trees, symbols),)

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        (forest,) = forests
        assert isinstance(forest, WholeForest)
        states: Tensor = self.passes(forest, _vectors(forest.symbols, tags, words))
        return states


@register("model", "lstm")
class LSTM(Encoder):
    """The paper's sequence baseline: left to right, over the word vectors alone."""

    def __init__(self, seeds: Sequence[Generator], vector_size: int, memory_size: int):
        super().__init__(seeds, vector_size, memory_size)
        self.cell = Cell(seeds, vector_size, memory_size)

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        return (build_forest(_chain(vocabulary.number_words(tree.words())) for tree in trees),)

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        states: Tensor = self.cell(forests[0], words.index_select(-2, forests[0].distinct_labels))
        return states


@register("model", "bilstm")
class BiLSTM(Encoder):
    """The fair baseline: words and parts of speech, with half the units in each direction."""

    def __init__(self, seeds: Sequence[Generator], vector_size: int, memory_size: int):
        super().__init__(seeds, vector_size, memory_size)
        units = (memory_size + 1) // 2
        self.cells = nn.ModuleList(Cell(seeds, 2 * vector_size, units) for _ in range(2))
        self.state_size = 4 * units

    def forests(self, trees: Sequence[Tree], vocabulary: Vocabulary) -> tuple[Forest, ...]:
        sentences = [self._labels(tree, vocabulary) for tree in trees]
        return tuple(
            build_forest(_chain(labels, backwards=backwards) for labels in sentences)
            for backwards in (False, True)
        )

    def _labels(self, tree: Tree, vocabulary: Vocabulary) -> list[int]:
        """Number each pair of a word and its tag."""
        words = vocabulary.number_words(tree.words())
        tags = vocabulary.number_tags(tree.word_tags())
        tag_count = 1 + len(vocabulary.tags)
        return [word * tag_count + tag for word, tag in zip(words, tags, strict=True)]

    def forward(self, forests: tuple[Forest, ...], tags: Tensor, words: Tensor) -> Tensor:
        labels, tag_count = forests[0].distinct_labels, tags.shape[-2]
        parts = (
            words.index_select(-2, labels // tag_count),
            tags.index_select(-2, labels % tag_count),
        )
        inputs = torch.cat(torch.broadcast_tensors(*parts), dim=-1)
        directions = zip(self.cells, forests, strict=True)
        return torch.cat([cell(forest, inputs) for cell, forest in directions], dim=-1)
