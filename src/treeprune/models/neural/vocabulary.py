"""Tags and words as numbers, and the vectors that they stand for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor

from treeprune.trees.tree import Tree

UNKNOWN = 0
"""The number of every tag, and of every word, that training did not see."""
NGRAM_SIZES = range(3, 7)


@dataclass(frozen=True)
class Vocabulary:
    """Known tags and lower-cased words, each numbered from 1."""

    tags: tuple[str, ...]
    words: tuple[str, ...]

    @cached_property
    def _tag_numbers(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags, 1)}

    @cached_property
    def _word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

    def number_tags(self, tags: Iterable[str]) -> list[int]:
        return [self._tag_numbers.get(tag, UNKNOWN) for tag in tags]

    def number_words(self, words: Iterable[str]) -> list[int]:
        return [self._word_numbers.get(word.lower(), UNKNOWN) for word in words]

    def number_nodes(self, tree: Tree) -> list[int]:
        """Return a number for each node, in preorder. Words are numbered after the tags."""
        first_word, numbers = 1 + len(self.tags), self.number_tags(tree.labels)
        for leaf, word in zip(tree.leaves(), self.number_words(tree.words()), strict=True):
            numbers[leaf] = first_word + word
        return numbers

    def unknown(self, words: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({word.lower() for word in words} - self._word_numbers.keys()))


@dataclass(frozen=True)
class Embedding:
    vocabulary: Vocabulary
    word_vectors: Tensor
    """[1 + words, width]: at least as wide as a one-hot tag, so that one matrix W reads both."""
    ngram_vectors: Tensor | None = None
    """[buckets, width]: FastText's, from which an unknown word's vector is made."""
