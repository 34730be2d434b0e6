"""A text with its tokens, trees and scores: all that decoding reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from treeprune.text.tokens import Token
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Document:
    text: str
    tokens: tuple[Token, ...]
    trees: tuple[Tree, ...]
    """One a sentence. Their leaves, in order, stand for the tokens."""
    probabilities: tuple[float, ...]
    """One a token."""

    def sentences(self) -> Iterator[tuple[Tree, range]]:
        """Each tree with the positions of its tokens."""
        start = 0
        for tree in self.trees:
            stop = start + len(tree.leaves())
            yield tree, range(start, stop)
            start = stop
