"""The texts that a command works on, from files or standard input."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeprune.files.errors import InputError, place
from treeprune.files.records import JSON_SUFFIXES, Record, read_records
from treeprune.files.tables import TABLE_SUFFIXES, read_table
from treeprune.files.text import decode_lines, read_lines, unpacked_name

_STANDARD_INPUT = Path("-")
_ADVICE = "Name the one that holds the text with --field."


@dataclass(frozen=True, slots=True)
class InputRecord:
    text: str
    fields: dict[str, Any]
    """A row's other fields. Plain text has none."""
    place: str
    """The file and line, as a message about this record starts."""


def read_inputs(paths: Sequence[Path], *, lines: bool, field: str) -> Iterator[InputRecord]:
    """Stream the rows of JSON, CSV and TSV files, and other files whole or line by line.

    No paths, or "-", is standard input, which is plain text.
    """
    for path in paths or [_STANDARD_INPUT]:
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
            yield from _plain_text(read_lines(path), str(path), by_line=lines)


def _plain_text(lines: Iterable[str], name: str, *, by_line: bool) -> Iterator[InputRecord]:
    if by_line:
        for number, line in enumerate(lines, start=1):
            yield InputRecord(line, {}, place(name, number))
    else:
        yield InputRecord("\n".join(lines), {}, name)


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
