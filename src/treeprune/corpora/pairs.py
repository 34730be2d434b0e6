"""Read a corpus without trees: put each row in its split, and align it with a compression."""

import logging
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from treeprune.corpora.alignment import align
from treeprune.corpora.given_trees import read_given_trees, tree_file
from treeprune.corpora.rows import Row
from treeprune.corpora.sources import Source
from treeprune.corpora.splits import SPLITS
from treeprune.corpora.wording import align_written, comparable, words_of
from treeprune.errors import InputError, UnalignedError
from treeprune.files import limits

log = logging.getLogger(__name__)

_PLACES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Pair:
    id: str
    row: Row
    words: tuple[str, ...]
    keep: tuple[bool, ...]
    annotator: str


@dataclass(frozen=True)
class Pairs:
    files: Mapping[Path, Sequence[Row]]
    """This has every row of every file, including those left out of the splits."""
    splits: Mapping[str, Sequence[Pair]]


@dataclass(frozen=True, slots=True)
class _Unaligned:
    row: Row
    words: Sequence[str]
    compression: str


def read_pairs(source: Source, *, annotator: int) -> Pairs:
    parts = source.parts(annotator)
    files: dict[Path, Sequence[Row]] = {}
    splits: dict[str, list[Pair]] = {split: [] for split in SPLITS}
    last_rows: dict[str, Row] = {}
    unaligned: list[_Unaligned] = []
    for part, number in parts:
        index = part.summary_index(number)
        title = part.title(number)
        prefix = f"{title}/" if len(parts) > 1 else ""
        if not (paths := part.files()):
            raise InputError(f"The corpus {title} has no files.")
        for path in paths:
            if not (rows := files.setdefault(path, files.get(path) or part.rows(path))):
                raise InputError(f"The corpus {title} finds no rows in {path}.")
            sentences, has_own_tokens = _sentences(part, path, rows)
            for row, words, split in zip(rows, sentences, part.split(path, rows), strict=True):
                last_rows[split] = row
                if len(words) > (most := limits.SENTENCE_TOKENS):
                    raise limits.too_large(row.place, "the sentence", most, "tokens", "Split it.")
                keep, compression = row.keep, "" if row.keep else _compression(row, index, number)
                if keep is None and has_own_tokens:
                    keep = _align_exactly(words, compression)
                if keep is None and not part.is_tokenised:
                    keep = align_written(words, compression)
                if keep is None:
                    unaligned.append(_Unaligned(row, words, compression))
                else:
                    shared_words = tuple(map(sys.intern, words))
                    splits[split].append(Pair(prefix + row.id, row, shared_words, keep, title))
    if unaligned:
        _report(unaligned, source, aligned=sum(map(len, splits.values())))
    for split, pairs in splits.items():
        if not pairs and split in source.needed_splits:
            end = last_rows.get(split, rows[-1])
            raise InputError(
                f"{end.place}: the rows end here, and the {split} split is empty. "
                "Train, validation and test each need a usable row; add more."
            )
    return Pairs(files, splits)


def _sentences(source: Source, path: Path, rows: Sequence[Row]) -> tuple[list[list[str]], bool]:
    """Return each row's words, and whether they are the corpus's own tokens rather than ours."""
    if source.is_tokenised or rows[0].keep:
        return [row.text.split() for row in rows], True
    if tree_file(path).exists():
        trees = read_given_trees(tree_file(path), rows, is_tokenised=False)
        return [tree.words() for tree in trees], True
    sentences = [words_of(row.text) for row in rows]
    for row, words in zip(rows, sentences, strict=True):
        if not words:
            raise InputError(f"{row.place}: the sentence has no words. Remove the row.")
    return sentences, False


def _compression(row: Row, index: int, annotator: int) -> str:
    if index >= len(row.summaries):
        raise InputError(
            f"{row.place}: there is no compression by annotator {annotator}; the row has "
            f"{len(row.summaries)} in all. Add it, or choose another annotator."
        )
    return row.summaries[index]


def _align_exactly(words: Sequence[str], compression: str) -> tuple[bool, ...] | None:
    kept = _composed(compression.split())
    return align(_composed(words), kept) if kept else None


def _composed(words: Sequence[str]) -> list[str]:
    """Normalise words to NFC, so that accents compare equal however they were typed."""
    return [normalize("NFC", word) for word in words]


def _report(unaligned: Sequence[_Unaligned], source: Source, *, aligned: int) -> None:
    places = "; ".join(each.row.place for each in unaligned[:_PLACES_SHOWN])
    more = "; ..." * (len(unaligned) > _PLACES_SHOWN)
    count = f"{len(unaligned)} of {len(unaligned) + aligned} pairs ({places}{more})"
    if source.skip_unaligned:
        log.warning("Left out as unaligned: %s.", count)
        return
    first = unaligned[0]
    raise UnalignedError(
        f"{first.row.place}: {_why_unaligned(first, source)}. Compressions may only delete words; "
        f"pass corpus.skip_unaligned=true to leave such rows out. Unaligned: {count}."
    )


def _why_unaligned(pair: _Unaligned, source: Source) -> str:
    """Say why no deletion gives this compression."""
    cut, spell = (str.split, _composed) if source.is_tokenised else (words_of, comparable)
    words, kept = spell(pair.words), cut(pair.compression)
    remaining = iter(words)
    for word, spelling in zip(kept, spell(kept), strict=True):
        if spelling not in words:
            return f'"{word}" is in the compression but not in its source'
        if spelling not in remaining:
            return f'"{word}" is repeated or out of order in the compression'
    return "the compression is empty"
