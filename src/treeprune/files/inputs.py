"""The texts that a command works on, from files or standard input."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treeprune.errors import InputError, place
from treeprune.files import limits
from treeprune.files.records import JSON_SUFFIXES, Record, read_records
from treeprune.files.tables import TABLE_SUFFIXES, read_table
from treeprune.files.text import decode_lines, joined, read_lines, unpacked_name

log = logging.getLogger(__name__)
_READABLE_SUFFIXES = (".txt", ".md", *JSON_SUFFIXES, *TABLE_SUFFIXES)
_STANDARD_INPUT = Path("-")
_ADVICE = "Name the one that holds the text with --field."


@dataclass(frozen=True, slots=True)
class InputRecord:
    text: str
    fields: dict[str, Any]
    """These are the row's other fields. Plain text has none."""
    place: str
    """Messages about this record start with this file name and line number."""
    file: str | None = None
    """The file's name identifies plain text, which has no fields. It is None for rows."""


def read_inputs(paths: Sequence[Path], *, lines: bool, field: str) -> Iterator[InputRecord]:
    """Stream the rows of JSON, CSV and TSV files, and other files whole or line by line.

    Standard input is read as plain text, for the path "-" or when there are no paths.
    """
    for path in paths or [_STANDARD_INPUT]:
        yield from _records(path, lines, field)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder with the texts and tables anywhere below it, sorted by name."""
    found = []
    for path in paths:
        inside = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else []
        shown = [f for f in inside if not any(p[0] == "." for p in f.relative_to(path).parts)]
        readable = [f for f in shown if unpacked_name(f).suffix.lower() in _READABLE_SUFFIXES]
        if path.is_dir() and not readable:
            raise InputError(f"{path} has no file that ends in {', '.join(_READABLE_SUFFIXES)}.")
        if others := sorted(set(shown) - set(readable)):
            log.warning("warning: passing over %d other files, such as %s.", len(others), others[0])
        found += readable or [path]
    return found


def _records(path: Path, lines: bool, field: str) -> Iterator[InputRecord]:
    suffix = unpacked_name(path).suffix.lower()
    if path == _STANDARD_INPUT:
        name = "standard input"
        yield from _plain_text(decode_lines(sys.stdin.buffer, name), name, by_line=lines)
    elif suffix in JSON_SUFFIXES:
        yield from (_row(record, field) for record in read_records(path))
    elif suffix in TABLE_SUFFIXES:
        table = read_table(path, wanted=[field], advice=_ADVICE)
        yield from (_row(record, field) for record in table)
    else:
        own = _plain_text(read_lines(path), str(path), by_line=lines)
        yield from (replace(record, file=str(path)) for record in own)


def _plain_text(lines: Iterable[str], name: str, *, by_line: bool) -> Iterator[InputRecord]:
    if by_line:
        for number, line in enumerate(lines, start=1):
            yield InputRecord(line, {}, place(name, number))
    else:
        text = joined(lines, name, "the text", most=limits.RECORD_CHARACTERS)
        yield InputRecord(text, {}, name)


def _row(record: Record, field: str) -> InputRecord:
    key = record.find(field)
    if key is None:
        found = ", ".join(f'"{name}"' for name in record.fields) or "no fields"
        raise InputError(f'{record.place}: the row has no "{field}"; it has {found}. {_ADVICE}')
    others = dict(record.fields)
    text = others.pop(key)
    if not isinstance(text, str | None):
        raise InputError(
            f'{record.place}: "{key}" must be a string. Mend it, or choose another --field.'
        )
    # An empty cell becomes null when a table is exported as JSON.
    return InputRecord(text or "", others, record.place)
