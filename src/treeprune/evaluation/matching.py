"""Read a system's outputs and their references, and pair them up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from treeprune.corpora.rows import Row, read_rows
from treeprune.corpora.sources import CLSpoken
from treeprune.files.errors import InputError
from treeprune.files.records import Record, parse_records
from treeprune.files.text import read_lines

_CLSPOKEN_ID = re.compile(r"bn962\d\.rpi(_segs)?\.txt\.")
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_TABLE_SUFFIXES = {".csv", ".tsv"}


@dataclass(frozen=True, slots=True)
class Reference:
    id: str
    source: str
    text: str


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    at_gold_length: str | None = None


def read_references(path: Path, *, annotator: int = 1) -> list[Reference]:
    if annotator < 1:
        raise InputError(f"There is no annotator {annotator}. Annotators count from 1.")
    return [Reference(row.id, row.text, _summary(row, annotator)) for row in read_rows(path)]


def match_outputs(path: Path, references: Sequence[Reference]) -> list[tuple[Reference, Output]]:
    """Pair outputs with references by id, or else in order. With ids, a subset will do."""
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    lines = list(read_lines(path))
    if not lines:
        raise InputError(f"{path} is empty. Give one compression a line, or JSON Lines.")
    if _STARTS_AS_JSON.match("\n".join(lines)) or suffixes & _JSON_SUFFIXES:
        records = list(parse_records(lines, str(path)))
        if any(_id(record) for record in records):
            return _by_id(records, references)
        return _in_order(path, [_output(record) for record in records], references, unit="row")
    if suffixes & _TABLE_SUFFIXES:
        raise InputError(f"{path} is a table. Save its compressions one a line, in a .txt file.")
    # A blank line is an empty output, unless it trails after the last reference's.
    while len(lines) > len(references) and not lines[-1].strip():
        lines.pop()
    return _in_order(path, [Output(line) for line in lines], references, unit="line")


def _summary(row: Row, annotator: int) -> str:
    count = len(row.summaries)
    if annotator > count:
        raise InputError(
            f"{row.place}: there is no compression by annotator {annotator}; the row has {count} "
            "in all. Choose another --annotator."
        )
    # A run's references.jsonl has CLSpoken's ids too, but only the annotator that it trained on.
    if _CLSPOKEN_ID.match(row.id) and count == len(CLSpoken.summary_order):
        return row.summaries[CLSpoken().summary_index(annotator)]
    return row.summaries[annotator - 1]


def _by_id(
    records: Sequence[Record], references: Sequence[Reference]
) -> list[tuple[Reference, Output]]:
    known = {reference.id for reference in references}
    found: dict[str, Record] = {}
    for record in records:
        name = _id(record)
        if not name:
            raise InputError(f'{record.place}: the row has no "id". Give all rows one, or none.')
        if name not in known:
            raise InputError(
                f'{record.place}: no reference has the id "{name}"; theirs look like '
                f'"{references[0].id}". Check that the two files belong together.'
            )
        if name in found:
            raise InputError(
                f'{record.place}: the id "{name}" is already used at {found[name].place}. '
                "Keep one output for each id."
            )
        found[name] = record
    return [(each, _output(found[each.id])) for each in references if each.id in found]


def _in_order(
    path: Path, outputs: Sequence[Output], references: Sequence[Reference], *, unit: str
) -> list[tuple[Reference, Output]]:
    if len(outputs) != len(references):
        raise InputError(
            f"{path} has {len(outputs)} {unit}{'s' * (len(outputs) != 1)} and the references "
            f"have {len(references)}. Give one {unit} for each reference, or JSON Lines with "
            '"id" and "compression".'
        )
    return list(zip(references, outputs, strict=True))


def _id(record: Record) -> str:
    name = record.fields.get("id")
    return "" if name is None else str(name)


def _output(record: Record) -> Output:
    if "compression" not in record.fields:
        found = ", ".join(map(repr, record.fields)) or "no fields"
        raise InputError(
            f'{record.place}: the row has no "compression"; it has {found}. '
            "Name the outputs first and the references second."
        )
    text = record.fields["compression"]
    at_gold_length = record.fields.get("compression_at_gold_length")
    if not isinstance(text, str):
        raise InputError(f'{record.place}: "compression" must be a string.')
    if not isinstance(at_gold_length, str | None):
        raise InputError(f'{record.place}: "compression_at_gold_length" must be a string.')
    return Output(text, at_gold_length)
