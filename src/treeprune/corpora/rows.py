"""The rows of a corpus file: {"id", "text", "summaries"}, and perhaps "split"."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeprune.files.errors import InputError, place
from treeprune.files.records import Record, read_records


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    text: str
    summaries: tuple[str, ...]
    split: str | None
    """As the row spells it, if it names one."""
    place: str


def read_rows(path: Path) -> list[Row]:
    """Read and check a corpus file. A row without an id gets its number, from 1."""
    rows: dict[str, Row] = {}
    for number, record in enumerate(read_records(path), start=1):
        row = _row(record, number)
        if row.id in rows:
            raise InputError(
                f'{row.place}: the id "{row.id}" is already used at {rows[row.id].place}. '
                "Give each row its own id."
            )
        rows[row.id] = row
    if not rows:
        raise InputError(f"{place(path, 1)}: the file is empty. Every split needs a row.")
    return list(rows.values())


def bare_name(path: Path) -> str:
    """NAME, for NAME.jsonl or NAME.jsonl.gz."""
    return Path(path.stem).stem if path.suffix.lower() in (".gz", ".xz") else path.stem


def _row(record: Record, number: int) -> Row:
    text, summaries = _required(record, "text"), _required(record, "summaries")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{record.place}: "text" must be a sentence, as a string.')
    if isinstance(summaries, str):
        summaries = [summaries]
    if not (isinstance(summaries, list) and summaries and all(type(s) is str for s in summaries)):
        raise InputError(f'{record.place}: "summaries" must be a list of one or more strings.')
    name, split = record.fields.get("id"), record.fields.get("split")
    return Row(
        id=str(number if name in (None, "") else name),
        text=text,
        summaries=tuple(summaries),
        split=None if split in (None, "") else str(split),
        place=record.place,
    )


def _required(record: Record, field: str) -> Any:
    if field not in record.fields:
        found = ", ".join(map(repr, record.fields)) or "no fields"
        raise InputError(
            f'{record.place}: the row has no "{field}"; it has {found}. '
            'Write rows as {"id": "...", "text": "...", "summaries": ["..."]}.'
        )
    return record.fields[field]
