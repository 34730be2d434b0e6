"""The tree type."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Tree:
    """A tree stores its nodes in preorder. Leaves are words and other nodes are tags.

    `parents[0]` is -1. The flat arrays keep a tree small, and no depth causes a recursion error.
    A root alone is the empty tree: it has no words.
    """

    labels: tuple[str, ...]
    parents: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.labels)

    def leaves(self) -> list[int]:
        last = len(self) - 1
        return [n for n in range(1, last + 1) if n == last or self.parents[n + 1] != n]

    def words(self) -> list[str]:
        return [self.labels[leaf] for leaf in self.leaves()]

    def word_tags(self) -> list[str]:
        """Return the part of speech of each word."""
        return [self.labels[self.parents[leaf]] for leaf in self.leaves()]

    def tags(self) -> list[str]:
        """Return the label of every node that is not a word."""
        leaves = set(self.leaves())
        return [label for node, label in enumerate(self.labels) if node not in leaves]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.labels]
        for node in range(1, len(self)):
            children[self.parents[node]].append(node)
        return children

    def with_words(self, words: Sequence[str]) -> "Tree":
        labels = list(self.labels)
        for leaf, word in zip(self.leaves(), words, strict=True):
            labels[leaf] = word
        return Tree(tuple(labels), self.parents)

    def kept_nodes(self, keep: Sequence[bool]) -> list[bool]:
        """Given a choice for each word, say for each node whether a word below it stays."""
        kept = [False] * len(self)
        for leaf, stays in zip(self.leaves(), keep, strict=True):
            kept[leaf] = bool(stays)
        for node in range(len(self) - 1, 0, -1):
            kept[self.parents[node]] |= kept[node]
        return kept

    def pruned(self, keep: Sequence[bool]) -> "Tree":
        """Cut the dropped words, and every branch but the root that is left without a word."""
        nodes = [node for node, kept in enumerate(self.kept_nodes(keep)) if kept or node == 0]
        position = {-1: -1} | {node: index for index, node in enumerate(nodes)}
        return Tree(
            tuple(self.labels[node] for node in nodes),
            tuple(position[self.parents[node]] for node in nodes),
        )

    def spans(self) -> list[range]:
        """Return the positions of the words below each node."""
        starts, stops = [len(self)] * len(self), [0] * len(self)
        for position, leaf in enumerate(self.leaves()):
            starts[leaf], stops[leaf] = position, position + 1
        for node in range(len(self) - 1, 0, -1):
            parent = self.parents[node]
            starts[parent] = min(starts[parent], starts[node])
            stops[parent] = max(stops[parent], stops[node])
        return list(map(range, starts, stops))

    def phrases(self) -> dict[int, range]:
        """Return the span of each node that is not the root, a part of speech or a word."""
        leaves = self.leaves()
        others = {0, *leaves, *(self.parents[leaf] for leaf in leaves)}
        return {node: span for node, span in enumerate(self.spans()) if node not in others}


def flat_tree(words: Sequence[str]) -> Tree:
    """Make a tree without parsing: every word has the tag X, right under the root."""
    labels = ("ROOT", *(label for word in words for label in ("X", word)))
    return Tree(labels, (-1, *(n for tag in range(1, len(labels), 2) for n in (0, tag))))


def join_trees(trees: Sequence[Tree]) -> Tree:
    """Set several trees' branches side by side under the first one's root."""
    labels, parents = [trees[0].labels[0]], [-1]
    for tree in trees:
        shift = len(labels) - 1
        labels += tree.labels[1:]
        parents += [parent and parent + shift for parent in tree.parents[1:]]
    return Tree(tuple(labels), tuple(parents))
