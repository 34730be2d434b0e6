"""Parse a corpus once, and keep its trees in the cache."""

import logging
from collections.abc import Sequence
from pathlib import Path

from treeprune.files.locations import cached, fingerprint
from treeprune.text.tokens import plain_forms
from treeprune.trees.brackets import format_tree, read_trees
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)
_CHUNK = 2000


def check_parser(name: str) -> None:
    from treeprune.parsing.storage import locate_parser

    locate_parser(name)


def parse_corpus(sentences: Sequence[Sequence[str]], *, parser: str) -> list[Tree]:
    from treeprune.parsing.storage import load_parser, parser_checksum

    def parse(path: Path) -> None:
        log.info("Parsing %d sentences; the trees are cached for next time.", len(sentences))
        model = load_parser(parser)
        with path.open("w", encoding="utf-8") as file:
            for start in range(0, len(sentences), _CHUNK):
                for tree in model.parse(list(map(plain_forms, sentences[start : start + _CHUNK]))):
                    # The words are put back on reading, so none has to survive escaping.
                    file.write(format_tree(tree.with_words("w" * len(tree.leaves()))) + "\n")

    key = fingerprint([parser_checksum(parser), [list(words) for words in sentences]])
    trees = read_trees(cached(f"parses/{key[:32]}.ptb", parse))
    return [tree.with_words(words) for (_, tree), words in zip(trees, sentences, strict=True)]
