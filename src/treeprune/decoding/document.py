"""A document is a text with its tokens, trees and scores, which is all that decoding reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from treeprune.text.tokens import Token
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Document:
    text: str
    tokens: tuple[Token, ...]
    trees: tuple[Tree, ...]
    """There is one tree for each sentence. Their leaves, in order, correspond to the tokens."""
    probabilities: tuple[float, ...]
    """This is each token's probability of being kept."""

    def sentences(self) -> Iterator[tuple[Tree, range]]:
        """Yield each sentence's tree with the positions of its tokens."""
        start = 0
        for tree in self.trees:
            stop = start + len(tree.leaves())
            yield tree, range(start, stop)
            start = stop
