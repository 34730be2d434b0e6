"""Read a system's outputs and their references, and pair them up."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from treeprune.corpora.rows import Row, read_article_rows, read_rows
from treeprune.corpora.sources import CLSpoken
from treeprune.corpora.splits import document_of, names_documents
from treeprune.errors import InputError
from treeprune.files.records import JSON_SUFFIXES, Record, parse_records
from treeprune.files.tables import TABLE_SUFFIXES, read_table
from treeprune.files.text import read_lines

_CLSPOKEN_ID = re.compile(r"bn962\d\.rpi(_segs)?\.txt\.")
_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_ADVICE = 'Call the fields "text" and "summaries". For headlines, pass --metrics rouge.'

Annotator = int | Literal["all"]


@dataclass(frozen=True, slots=True)
class Reference:
    id: str
    source: str
    text: str
    others: tuple[str, ...] = ()
    """These are further compressions of the same source."""
    document: str | None = field(default=None, compare=False)
    """Older runs do not record it, and are of the same test rows all the same."""

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text, *self.others)


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    at_gold_length: str | None = None
    headline: str | None = None
    """A row from `treeprune headline` has only this field, which then also serves as `text`."""


def parse_annotator(text: str) -> Annotator:
    try:
        return "all" if text.lower() == "all" else int(text)
    except ValueError:
        raise InputError(f'There is no annotator "{text}". Give a number from 1, or all.') from None


def read_references(
    path: Path,
    *more: Path,
    annotator: Annotator = 1,
    of_documents: bool = False,
    ids_name_documents: bool = True,
) -> list[Reference]:
    """Read the rows of `path`, and give each its compressions from the other files too."""
    if annotator != "all" and annotator < 1:
        raise InputError(f"There is no annotator {annotator}. Annotators count from 1.")
    references = []
    read = read_article_rows if of_documents else partial(read_rows, advice=_ADVICE)
    rows = read(path)
    # Ids such as eval.0 and eval.1 only count rows, and name too few documents to pass.
    has_documents = ids_name_documents and names_documents(rows)
    for row in rows:
        document = document_of(row) if has_documents else row.document
        text, *others = _summaries(row, annotator)
        references.append(Reference(row.id, row.text, text, tuple(others), document))
    for other in more:
        added = _further_texts(other, references, annotator, read)
        references = [
            replace(each, others=each.others + texts)
            for each, texts in zip(references, added, strict=True)
        ]
    return references


def match_outputs(path: Path, references: Sequence[Reference]) -> list[tuple[Reference, Output]]:
    """Pair outputs with references by id, or else in order. With ids, outputs may be missing."""
    return match_with_method(path, references)[0]


def match_with_method(
    path: Path, references: Sequence[Reference]
) -> tuple[list[tuple[Reference, Output]], Literal["id", "line"]]:
    lines = list(read_lines(path))
    if not lines:
        raise InputError(f"{path} is empty. Give one compression a line, or JSON Lines.")
    if (records := _records(path, lines)) is not None:
        if any(_id(record) for record in records):
            return _by_id(records, references), "id"
        outputs = [_output(record) for record in records]
        return _in_order(path, outputs, references, unit="row"), "line"
    # A blank line is an empty output, unless it trails after the last reference's.
    while len(lines) > len(references) and not lines[-1].strip():
        lines.pop()
    return _in_order(path, [Output(line) for line in lines], references, unit="line"), "line"


def holds_headlines(path: Path) -> bool:
    """Say whether a file is from `treeprune headline`, or from a run on documents."""
    for first in (_records(path, list(read_lines(path))) or [])[:1]:
        # Beside a compression, a headline may be only a field that `compress` carried along.
        is_ours = first.find("compression_at_gold_length") or not first.find("compression")
        return bool(first.find("headline") and is_ours)
    return False


def _records(path: Path, lines: Sequence[str]) -> list[Record] | None:
    """Read the rows of a table or of JSON, or return None for plain text."""
    if _has_suffix(path, TABLE_SUFFIXES):
        advice = "Name the outputs first and the references second."
        return list(read_table(path, wanted=["compression", "headline"], advice=advice))
    return list(parse_records(lines, str(path))) if _is_json(path, lines) else None


def _has_suffix(path: Path, suffixes: Sequence[str]) -> bool:
    return any(suffix.lower() in suffixes for suffix in path.suffixes[-2:])


def _is_json(path: Path, lines: Sequence[str]) -> bool:
    return bool(_has_suffix(path, JSON_SUFFIXES) or _STARTS_AS_JSON.match("\n".join(lines)))


def _further_texts(
    path: Path,
    references: Sequence[Reference],
    annotator: Annotator,
    read: Callable[[Path], list[Row]],
) -> list[tuple[str, ...]]:
    """Read another file's compressions for each reference: from rows by id, or lines in order."""
    if not (_has_suffix(path, TABLE_SUFFIXES) or _is_json(path, list(read_lines(path)))):
        return [(line.text,) for _, line in match_outputs(path, references)]
    rows = {row.id: row for row in read(path)}
    advice = "Every file of references must hold the same sentences, under the same ids."
    for each in references:
        if each.id not in rows:
            raise InputError(f'{path} has no row with the id "{each.id}". {advice}')
        # One file may be tokenised or lower-cased, and the other not.
        if _letters(rows[each.id].text) != _letters(each.source):
            raise InputError(
                f'{rows[each.id].place}: the id "{each.id}" has another "text" in the first file '
                f"of references. {advice}"
            )
    return [_summaries(rows[each.id], annotator) for each in references]


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def _summaries(row: Row, annotator: Annotator) -> tuple[str, ...]:
    return row.summaries if annotator == "all" else (_summary(row, annotator),)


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
    name = _value(record, "id")
    return "" if name is None else str(name).strip()


def _value(record: Record, name: str) -> Any:
    return record.fields.get(record.find(name) or name)


def _output(record: Record) -> Output:
    headline = _value(record, "headline")
    headline = headline if isinstance(headline, str) else None
    if not record.find("compression") and headline is None:
        found = ", ".join(map(repr, record.fields)) or "no fields"
        raise InputError(
            f'{record.place}: the row has no "compression"; it has {found}. '
            "Name the outputs first and the references second."
        )
    text = _value(record, "compression") if record.find("compression") else headline
    at_gold_length = _value(record, "compression_at_gold_length")
    if not isinstance(text, str):
        raise InputError(f'{record.place}: "compression" must be a string.')
    if not isinstance(at_gold_length, str | None):
        raise InputError(f'{record.place}: "compression_at_gold_length" must be a string.')
    return Output(text, at_gold_length, headline)
