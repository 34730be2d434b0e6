"""Ways to put each row in the training, validation or test split."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from treeprune.corpora.rows import Row, bare_name
from treeprune.errors import InputError
from treeprune.files.locations import fingerprint

log = logging.getLogger(__name__)

SPLITS = ("train", "validation", "test")
_SPELLINGS = {split: split for split in SPLITS} | {
    "training": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
}
_SENTENCE_NUMBER = re.compile(r"(?<=.)\.\d+$")
_ROW_FILE = re.compile(r"[^.].*\.(jsonl|ndjson|json|csv|tsv|src|source)(\.gz|\.xz)?", re.IGNORECASE)


def document_of(row: Row) -> str:
    """Return the document that a row names, or else its id without the final `.n`."""
    return row.document or _SENTENCE_NUMBER.sub("", row.id)


def names_documents(rows: Sequence[Row]) -> bool:
    """Say whether the rows' ids or fields gather them into enough documents to split by."""
    documents = [document_of(row) for row in rows]
    return len(set(documents)) >= len(SPLITS) and documents != [row.id for row in rows]


def split_by_field(rows: Sequence[Row]) -> list[str]:
    splits = []
    for row in rows:
        split = _SPELLINGS.get((row.split or "").strip().lower())
        if split is None:
            found = "missing" if row.split is None else repr(row.split)
            raise InputError(
                f'{row.place}: "split" is {found}. Set it to train, validation or test '
                "in every row, or in none."
            )
        splits.append(split)
    return splits


def split_by_list(rows: Sequence[Row], documents: Mapping[str, Sequence[str]]) -> list[str]:
    """Put each row in the split whose list contains its document."""
    split_of = {document: split for split in SPLITS for document in documents[split]}
    for row in rows:
        if document_of(row) not in split_of:
            raise InputError(
                f'{row.place}: "{row.id}" is from no document of this corpus. '
                "Restore the published file, or use corpus=custom."
            )
    return [split_of[document_of(row)] for row in rows]


def split_by_hash(rows: Sequence[Row]) -> list[str]:
    """Hold out a tenth of the documents each for test and validation, whatever the rows' order.

    If the ids name too few documents, rows are grouped by their text instead.
    """
    groups, unit = [document_of(row) for row in rows], "document"
    if not names_documents(rows):
        groups, unit = [" ".join(row.text.split()) for row in rows], "distinct text"
    ordered = sorted(set(groups), key=fingerprint)
    held_out = max(1, round(len(ordered) / 10))
    split_of = dict.fromkeys(ordered[:held_out], "test")
    split_of |= dict.fromkeys(ordered[held_out : 2 * held_out], "validation")
    log.info("The rows name no split, so they are split 80/10/10 by %s.", unit)
    return [split_of.get(group, "train") for group in groups]


def split_of_file(path: Path) -> str | None:
    """Return the split that a file's name stands for, such as validation for dev.jsonl."""
    return _SPELLINGS.get(bare_name(path).lower())


def split_files(folder: Path) -> list[Path]:
    """Find a folder's file for each split."""
    try:
        paths = sorted(path for path in folder.iterdir() if _ROW_FILE.fullmatch(path.name))
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    files = []
    for split in SPLITS:
        found = [path for path in paths if split_of_file(path) == split]
        if not found:
            raise InputError(
                f"{folder} has no {split}.jsonl, .csv, .tsv or .src. Add it, "
                "or set corpus.path to a single file."
            )
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise InputError(f"{folder} has {names} for the {split} split. Keep one of them.")
        files += found
    return files
