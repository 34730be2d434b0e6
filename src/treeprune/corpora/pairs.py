"""A corpus before it has trees: each row in its split, aligned with one annotator's compression."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from treeprune.corpora.alignment import align
from treeprune.corpora.rows import Row, read_rows
from treeprune.corpora.sources import Source
from treeprune.corpora.splits import SPLITS
from treeprune.files.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Pair:
    row: Row
    keep: tuple[bool, ...]


@dataclass(frozen=True)
class Pairs:
    files: Mapping[Path, Sequence[Row]]
    """Every row of every file, also those left out of the splits."""
    splits: Mapping[str, Sequence[Pair]]


def read_pairs(source: Source, *, annotator: int) -> Pairs:
    index = source.summary_index(annotator)
    files = {path: read_rows(path) for path in source.files()}
    splits: dict[str, list[Pair]] = {split: [] for split in SPLITS}
    last_rows: dict[str, Row] = {}
    skipped: list[Row] = []
    for path, rows in files.items():
        for row, split in zip(rows, source.split(path, rows), strict=True):
            last_rows[split] = row
            if index >= len(row.summaries):
                raise InputError(
                    f"{row.place}: there is no compression by annotator {annotator}; the row has "
                    f"{len(row.summaries)} in all. Add it, or choose another annotator."
                )
            words, compression = _words(row.text), _words(row.summaries[index])
            keep = align(words, compression) if compression else None
            if keep is not None:
                splits[split].append(Pair(row, keep))
            elif source.skip_unaligned:
                skipped.append(row)
            else:
                raise InputError(
                    f"{row.place}: {_misfit(words, compression)}. Compressions may only delete "
                    "words; pass corpus.skip_unaligned=true to leave such rows out."
                )
    if skipped:
        log.warning("Unaligned rows left out: %d, first at %s.", len(skipped), skipped[0].place)
    for split, pairs in splits.items():
        if not pairs:
            end = last_rows.get(split, rows[-1])
            raise InputError(
                f"{end.place}: the rows end here, and the {split} split is empty. "
                "Train, validation and test each need a usable row; add more."
            )
    return Pairs(files, splits)


def _words(text: str) -> list[str]:
    """Words for comparing, in which an accent is the same however it was typed."""
    return normalize("NFC", text).split()


def _misfit(words: Sequence[str], compression: Sequence[str]) -> str:
    """Say why no deletion gives this compression."""
    remaining = iter(words)
    word = next((word for word in compression if word not in remaining), None)
    if word is None:
        return "the compression is empty"
    if word not in words:
        return f'"{word}" is in the compression but not in its source'
    return f'"{word}" is repeated or out of order in the compression'
