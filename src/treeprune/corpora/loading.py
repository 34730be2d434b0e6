"""Join a source's pairs with their trees, to make the corpus that training sees."""

from collections.abc import Sequence
from pathlib import Path

from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.given_trees import read_given_trees, tree_file
from treeprune.corpora.pairs import read_pairs
from treeprune.corpora.rows import Row
from treeprune.corpora.sources import Source
from treeprune.files.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint
from treeprune.trees.tree import Tree

PARSERS = ("auto", "given")


def load_corpus(source: Source, *, annotator: int, parser: str) -> Corpus:
    if parser not in PARSERS:
        raise unknown_name("parser", parser, PARSERS)
    pairs = read_pairs(source, annotator=annotator)
    trees: dict[Row, Tree] = {}
    for path, rows in pairs.files.items():
        trees.update(zip(rows, _trees_for(path, rows), strict=True))
    splits = {
        split: tuple(Example(pair.row.id, trees[pair.row], pair.keep) for pair in members)
        for split, members in pairs.splits.items()
    }
    content = {
        split: [[example.id, example.source, example.reference] for example in examples]
        for split, examples in splits.items()
    }
    return Corpus(
        title=source.title(annotator), parser="given", checksum=fingerprint(content), **splits
    )


def _trees_for(rows_file: Path, rows: Sequence[Row]) -> list[Tree]:
    """The one place where rows get their trees, and so the place for a parser to make them."""
    path = tree_file(rows_file)
    if not path.exists():
        raise InputError(
            f"{rows_file} has no trees. Put one bracketed tree for each row, "
            f"in the same order, in {path}."
        )
    return read_given_trees(path, rows)
