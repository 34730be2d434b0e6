"""Join a source's pairs with their trees, to make the corpus that training sees."""

import hashlib
import json
from collections.abc import Iterable
from difflib import get_close_matches

from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.given_trees import read_given_trees, tree_file
from treeprune.corpora.pairs import Pairs, read_pairs
from treeprune.corpora.rows import Row
from treeprune.corpora.sources import Source
from treeprune.corpora.splits import document_of, names_documents
from treeprune.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint
from treeprune.trees.tree import Tree, flat_tree

_AUTO, _GIVEN, _NONE, _PACKAGED = "auto", "given", "none", "packaged"


def load_corpus(source: Source, *, annotator: int, parser: str) -> Corpus:
    """`parser` is auto (given trees if there are any), given, none, packaged or a benepar model."""
    if parser not in (_AUTO, _GIVEN, _NONE):
        _check_parser(parser)
    pairs = read_pairs(source, annotator=annotator)
    if parser == _AUTO:
        parser = _GIVEN if any(tree_file(path).exists() for path in pairs.files) else _PACKAGED
    if parser == _NONE:
        trees = {pair.row: flat_tree(pair.words) for s in pairs.splits.values() for pair in s}
    else:
        trees = _given_trees(pairs, source) if parser == _GIVEN else _parsed_trees(pairs, parser)
    rows = [row for own in pairs.files.values() for row in own]
    find = document_of if source.has_documents and names_documents(rows) else lambda row: None
    splits = {
        split: tuple(
            Example(p.id, trees[p.row], p.keep, p.annotator, document=find(p.row)) for p in members
        )
        for split, members in pairs.splits.items()
    }
    content = {
        split: [[example.id, example.source, example.reference] for example in examples]
        for split, examples in splits.items()
    }
    return Corpus(
        title=source.title(annotator),
        parser=parser,
        checksum=fingerprint(content),
        added_checksums=(),
        trees_checksum=trees_checksum(parser, (e.tree for own in splits.values() for e in own)),
        opening=None,
        **splits,
    )


def trees_checksum(parser: str, trees: Iterable[Tree]) -> str:
    """A parser stands for its trees, which may differ by rounding between machines."""
    if parser not in (_GIVEN, _NONE):
        from treeprune.parsing.storage import parser_checksum

        return parser_checksum(parser)
    digest = hashlib.sha256()
    for tree in trees:
        digest.update(json.dumps([tree.labels, tree.parents]).encode())
    return digest.hexdigest()


def _check_parser(name: str) -> None:
    from treeprune.parsing.corpus_trees import check_parser  # Given trees need no parser.

    try:
        check_parser(name)
    except InputError as error:
        if get_close_matches(name, (_AUTO, _GIVEN, _NONE)):
            raise unknown_name("parser", name, (_AUTO, _GIVEN, _NONE, _PACKAGED)) from error
        raise


def _given_trees(pairs: Pairs, source: Source) -> dict[Row, Tree]:
    trees: dict[Row, Tree] = {}
    for rows_file, rows in pairs.files.items():
        path = tree_file(rows_file)
        if not path.exists():
            raise InputError(
                f"{rows_file} has no trees. Put one bracketed tree for each row, "
                f"in the same order, in {path}, or pass parser={_PACKAGED}."
            )
        given = read_given_trees(path, rows, is_tokenised=source.is_tokenised)
        trees.update(zip(rows, given, strict=True))
    return trees


def _parsed_trees(pairs: Pairs, parser: str) -> dict[Row, Tree]:
    """Parse file by file, so that corpora which share a file share its cached trees."""
    from treeprune.parsing.corpus_trees import parse_corpus

    words = {pair.row: pair.words for members in pairs.splits.values() for pair in members}
    trees: dict[Row, Tree] = {}
    for rows in pairs.files.values():
        used = [row for row in rows if row in words]
        parsed = parse_corpus([words[row] for row in used], parser=parser)
        trees.update(zip(used, parsed, strict=True))
    return trees
