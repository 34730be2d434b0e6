"""Train on several corpora, and on no sentence that any of them holds out."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.sources import CORPORA, Custom, Source

log = logging.getLogger(__name__)
_NOT_A_LETTER = re.compile(r"[\W_]+")


def named_source(name: str) -> tuple[Source, int]:
    """Read NAME, NAME/ANNOTATOR or the path of a custom corpus."""
    corpus, _, annotator = name.partition("/")
    if corpus in CORPORA and (annotator.isdecimal() or not annotator):
        return CORPORA[corpus](), int(annotator or 1)
    path = Path(name).expanduser()
    if path.exists() or path.suffix or path.name != name:
        return Custom(path=name), 1
    return CORPORA[name](), 1


def mix(corpus: Corpus, others: Sequence[Corpus]) -> Corpus:
    """Add the others' training pairs. Validation and test stay those of `corpus`."""
    parts = [corpus, *others]
    held_out = {_letters(row) for part in parts for row in (*part.validation, *part.test)}
    pairs = [row for part in parts for row in part.train]
    train = tuple(row for row in pairs if _letters(row) not in held_out)
    if len(train) < len(pairs):
        log.info("Left out %d training pairs whose sentence is held out.", len(pairs) - len(train))
    return replace(corpus, train=train, added_checksums=tuple(other.checksum for other in others))


def _letters(example: Example) -> str:
    """A sentence, whatever its case, tokens and punctuation."""
    return _NOT_A_LETTER.sub("", "".join(example.source).casefold())
