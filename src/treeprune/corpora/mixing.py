"""Train on several corpora, and on no sentence that any of them holds out."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from treeprune.corpora.articles import letters
from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.document_sources import Articles
from treeprune.corpora.sources import Custom, Source
from treeprune.files.locations import fingerprint
from treeprune.registry import CORPORA
from treeprune.text.opening import LONGEST_OPENING

log = logging.getLogger(__name__)


def is_path(name: str) -> bool:
    """Tell a path, even of a missing file, from a corpus's name that may be misspelt."""
    path = Path(name).expanduser()
    return path.exists() or bool(path.suffix) or path.name != name


def named_source(name: str, *, documents: bool = False) -> tuple[Source, int]:
    """Read NAME, NAME/ANNOTATOR, or the path of the user's own pairs or documents."""
    corpus, _, annotator = name.partition("/")
    if corpus in CORPORA and (annotator.isdecimal() or not annotator):
        return CORPORA[corpus](), int(annotator or 1)
    if is_path(name):
        extracts = Articles(path=name, labels="extracts", opening=LONGEST_OPENING)
        return extracts if documents else Custom(path=name), 1
    return CORPORA[name](), 1


def mix(corpus: Corpus, others: Sequence[Corpus]) -> Corpus:
    """Add the others' training pairs. Validation and test stay those of `corpus`."""
    parts = [corpus, *others]
    held_out = {_letters(row) for part in parts for row in (*part.validation, *part.test)}
    pairs = [row for part in parts for row in part.train]
    train = tuple(row for row in pairs if _letters(row) not in held_out)
    if len(train) < len(pairs):
        log.info("Left out %d training pairs whose sentence is held out.", len(pairs) - len(train))
    return replace(
        corpus,
        train=train,
        added_checksums=tuple(other.checksum for other in others),
        trees_checksum=fingerprint([part.trees_checksum for part in parts]),
    )


def _letters(example: Example) -> str:
    return letters("".join(example.source))
