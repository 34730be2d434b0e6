"""The trees in NAME.ptb, checked against the rows of NAME.jsonl."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from unicodedata import normalize

from treeprune.corpora.rows import Row, bare_name
from treeprune.errors import InputError, place
from treeprune.trees.brackets import read_trees, unescape
from treeprune.trees.tree import Tree

_RESPELLINGS = {
    **dict.fromkeys(["``", "''", "“", "”"], '"'),
    **dict.fromkeys(["`", "‘", "’"], "'"),
    "\\/": "/",
    "\\*": "*",
}


def tree_file(rows_file: Path) -> Path:
    """Return the path of the trees for a file of rows, or where they belong if there are none."""
    plain = rows_file.with_name(f"{bare_name(rows_file)}.ptb")
    candidates = (plain.with_name(plain.name + packing) for packing in ("", ".gz", ".xz"))
    return next((path for path in candidates if path.exists()), plain)


def read_given_trees(path: Path, rows: Sequence[Row], *, is_tokenised: bool) -> list[Tree]:
    """Read one tree for each row, with its words spelt as in the row's text.

    Unless `is_tokenised`, a tree that tokenises the text differently keeps its own words.
    """
    found = read_trees(path)
    trees: list[Tree] = []
    for row in rows:
        line, tree = next(found, (0, None))
        if tree is None:
            raise InputError(
                f"{row.place}: this row has no tree, as {path} holds only {len(trees)}. "
                "Give one tree for each row, in the same order."
            )
        words = row.text.split()
        if tree.words() != words and (is_tokenised or not _only_cut_differently(tree, words)):
            _check_words(tree, row, place(path, line))
            tree = tree.with_words(words)
        trees.append(tree)
    if surplus := next(found, None):
        raise InputError(
            f"{place(path, surplus[0])}: this tree has no row, as there are only {len(rows)}. "
            "Give one tree for each row, in the same order."
        )
    return trees


def _only_cut_differently(tree: Tree, words: Sequence[str]) -> bool:
    ours, theirs = (list(map(neutral_spelling, each)) for each in (words, tree.words()))
    return ours != theirs and "".join(ours) == "".join(theirs)


def _check_words(tree: Tree, row: Row, tree_place: str) -> None:
    for number, words in enumerate(zip_longest(tree.words(), row.text.split(), fillvalue=""), 1):
        if neutral_spelling(words[0]) != neutral_spelling(words[1]):
            in_tree, in_text = (f'"{word}"' if word else "missing" for word in words)
            raise InputError(
                f"{tree_place}: the tree does not match the sentence at {row.place}: word {number} "
                f"is {in_tree} in the tree and {in_text} in the text. Give the trees in the rows' "
                "order, with the same words."
            )


def neutral_spelling(word: str) -> str:
    """Undo what parsers do to the spelling of brackets, quotes and slashes."""
    word = normalize("NFC", unescape(word))
    for spelling, plain in _RESPELLINGS.items():
        word = word.replace(spelling, plain)
    return word
