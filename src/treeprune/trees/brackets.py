"""Trees in Penn Treebank brackets, as parsers and treebanks write them."""

import logging
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from sys import intern

from treeprune.errors import InputError, place
from treeprune.files import limits
from treeprune.files.text import read_lines
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)

ROOT = "ROOT"
_ROOT_NAMES = {"", ROOT, "TOP", "S1"}
_TRACE = "-NONE-"
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_ESCAPING = str.maketrans(_ESCAPES)
# A piece is a closing bracket, a bare word, or an opening bracket with its label. The last includes
# its word if it closes at once.
_PIECE = re.compile(r"(\))|(\()\s*([^\s()]*)(?:\s+([^\s()]+)\s*\))?|([^\s()]+)")
_FUNCTION_TAGS = re.compile(r"(?<=\w)[-=].+")


def read_trees(path: Path) -> Iterator[tuple[int, Tree]]:
    """Stream a file's trees, each with the line on which it starts."""
    return parse_trees(read_lines(path), str(path))


def parse_trees(lines: Iterable[str], name: str) -> Iterator[tuple[int, Tree]]:
    """Read trees of one line or many, each under a ROOT, without traces and function tags."""
    builder: _Builder | None = None
    closed_early = False
    for number, line in enumerate(lines, start=1):
        for closing, opening, label, tagged_word, word in _pieces(line):
            if builder is None:
                if closing and closed_early:
                    log.warning("%s: passing over a surplus closing bracket.", place(name, number))
                    closed_early = False
                    continue
                if not opening:
                    raise InputError(
                        f'{place(name, number)}: "{(closing or word)[:40]}" is outside any tree. '
                        "Check the brackets; a tree looks like (S (NP (PRP It)) (VP (VBD rose)))."
                    )
                builder = _Builder(name, number, label)
            if opening:
                builder.open(label, number, is_indented=line[0] != "(")
                word = tagged_word
            if word:
                builder.add_word(word, number)
            if (closing or tagged_word) and builder.close(number):
                closed_early = builder.has_closed_early()
                yield builder.first_line, builder.tree()
                builder = None
    if builder is not None:
        raise builder.unclosed()


def _pieces(line: str) -> Iterable[tuple[str, ...]]:
    """Split a line into brackets and words.

    A list is quicker than a generator, but a huge line's list would fill the memory before any
    limit is checked.
    """
    return (
        _PIECE.findall(line)
        if len(line) < 100_000
        else (m.groups("") for m in _PIECE.finditer(line))
    )


def parse_tree(text: str) -> Tree:
    """Read one tree in Penn Treebank brackets, adding a ROOT and dropping traces and functions."""
    trees = [tree for _, tree in parse_trees(text.split("\n"), "the text")]
    if len(trees) != 1:
        raise InputError(f"The text holds {len(trees)} trees. Give exactly one.")
    return trees[0]


def format_tree(tree: Tree) -> str:
    """Write a tree on one line, with the brackets in its words escaped."""
    leaves = set(tree.leaves())
    pieces, path = [f"({tree.labels[0]}"], [0]
    for node in range(1, len(tree)):
        while path[-1] != tree.parents[node]:
            path.pop()
            pieces.append(")")
        if node in leaves:
            pieces.append(f" {tree.labels[node].translate(_ESCAPING)}")
        else:
            pieces.append(f" ({tree.labels[node]}")
            path.append(node)
    return "".join(pieces) + ")" * len(path)


def unescape(word: str) -> str:
    """Turn escapes such as -LRB- back into brackets, also inside a word."""
    if "B-" in word:
        for bracket, escape in _ESCAPES.items():
            word = word.replace(escape, bracket)
    return word


@lru_cache(maxsize=4096)
def _plain_tag(label: str) -> str:
    return intern(_FUNCTION_TAGS.sub("", label))


class _Builder:
    """A builder collects one tree's nodes while the tree is being read."""

    def __init__(self, name: str, first_line: int, outer_label: str) -> None:
        self.first_line = first_line
        self._name = name
        self._is_unlabelled = not outer_label
        self._labels = [ROOT]
        self._parents = [-1]
        self._open_nodes: list[int] = []
        self._just_opened = False
        self._words = 0

    def open(self, label: str, line: int, *, is_indented: bool) -> None:
        if len(self._open_nodes) >= (most := limits.TREE_DEPTH):
            where = place(self._name, self.first_line)
            raise limits.too_large(where, "the tree", most, "levels", "Check its brackets.")
        if label not in _ROOT_NAMES:
            self._parents.append(self._open_nodes[-1] if self._open_nodes else 0)
            self._open_nodes.append(len(self._labels))
            self._labels.append(_plain_tag(label))
        elif len(self._labels) == 1:
            self._open_nodes.append(0)
        elif not label and is_indented:
            # A quoted sentence in MASC keeps its wrapper, which adds no node.
            self._open_nodes.append(self._open_nodes[-1])
        elif line > self.first_line:
            raise self.unclosed(f" before the next starts on line {line}")
        else:
            raise self._error(line, "a root or an unlabelled bracket is inside a tree. Label it.")
        self._just_opened = True

    def add_word(self, word: str, line: int) -> None:
        if self._open_nodes[-1] == 0 and self._is_unlabelled:
            raise self._error(line, f'"{word[:40]}" has no tag. Write it as (TAG word).')
        self._words += 1
        if self._words > (most := limits.SENTENCE_TOKENS):
            where = place(self._name, self.first_line)
            raise limits.too_large(where, "the tree", most, "words", "Check its brackets.")
        self._labels.append(intern(unescape(word)))
        self._parents.append(self._open_nodes[-1])
        self._just_opened = False

    def close(self, line: int) -> bool:
        """Close the innermost bracket, and say whether the tree is complete."""
        node = self._open_nodes.pop()
        if self._open_nodes and self._open_nodes[-1] == node:
            self._just_opened = False
            return False
        if node and self._just_opened:
            raise self._error(line, f"({self._labels[node]}) is empty. Give it a word.")
        self._just_opened = False
        if node and (node == len(self._labels) - 1 or self._labels[node] == _TRACE):
            del self._labels[node:], self._parents[node:]
        return not self._open_nodes

    def has_closed_early(self) -> bool:
        """Say whether the unlabelled outer bracket has several children instead of one sentence.

        An extra closing bracket causes that in treebanks typed by hand, such as MASC.
        No word is lost, so the closing bracket that is left over at the end is ignored.
        """
        return self._is_unlabelled and self._parents.count(0) > 1

    def tree(self) -> Tree:
        return Tree(tuple(self._labels), tuple(self._parents))

    def unclosed(self, when: str = "") -> InputError:
        missing = len(self._open_nodes)
        return self._error(self.first_line, f'the tree is not closed{when}. Add {missing} ")".')

    def _error(self, line: int, message: str) -> InputError:
        return InputError(f"{place(self._name, line)}: {message}")
