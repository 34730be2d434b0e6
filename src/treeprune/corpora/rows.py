"""The rows of a corpus, from JSON Lines, a table or two parallel text files."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treeprune.errors import InputError, MissingFieldError, place
from treeprune.files import limits
from treeprune.files.records import Record, read_records
from treeprune.files.tables import TABLE_SUFFIXES, read_table
from treeprune.files.text import read_lines, unpacked_name

_TEXT_FIELDS = ("text", "sentence", "original", "source", "src", "input")
_SUMMARY_FIELDS = (
    "summaries",
    "compressions",
    "compression",
    "compressed",
    "summary",
    "target",
    "tgt",
    "reference",
    "output",
)
_ARTICLE_FIELDS = (*_TEXT_FIELDS, "article", "body", "content")
_HEADLINE_FIELDS = ("headlines", *_SUMMARY_FIELDS, "headline", "abstract", "title")
_ARTICLE_ADVICE = 'Call the fields "text" and "summaries".'
_DOCUMENT_FIELDS = ("document_id", "doc_id", "document", "doc")
_PARALLEL_SUFFIXES = {".src": ".tgt", ".source": ".target"}
_ADVICE = (
    'Call the fields "text" and "summaries", or name yours with corpus.text_field and '
    "corpus.summary_field."
)


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a corpus holds a sentence, and a compression of it by each annotator."""

    id: str
    text: str
    summaries: tuple[str, ...]
    split: str | None = None
    """The split as the row spells it, if it names one."""
    document: str | None = None
    place: str = ""
    """Errors about the row start with this."""
    keep: tuple[bool, ...] | None = None
    """A choice for each token, where the file gives these in place of compressions."""
    extract: tuple[str, ...] = ()
    discourse: str | None = None
    """A document's row may name the file of its discourse tree, which then gives its text."""

    def __post_init__(self) -> None:
        # A plugin may give one compression as a string, several as a list, and a number as an id.
        summaries = (self.summaries,) if isinstance(self.summaries, str) else tuple(self.summaries)
        object.__setattr__(self, "summaries", summaries)
        object.__setattr__(self, "id", str(self.id))
        object.__setattr__(self, "place", self.place or f'The row "{self.id}"')


def read_rows(
    path: Path,
    *,
    text_field: str | None = None,
    summary_field: str | None = None,
    advice: str = _ADVICE,
) -> list[Row]:
    """Read and check a corpus file. A row without an id gets its number, from 1."""
    texts = [text_field] if text_field else _TEXT_FIELDS
    summaries = [summary_field] if summary_field else _SUMMARY_FIELDS
    if unpacked_name(path).suffix.lower() in TABLE_SUFFIXES:
        unnamed = () if text_field or summary_field else ("text", "compression")
        table = read_table(path, wanted=texts, advice=advice, unnamed=unnamed)
        records: Iterable[Record] = (_with_lists(record, summaries) for record in table)
    else:
        records = read_records(path)
    numbered = enumerate(records, start=1)
    return _checked((_row(record, n, texts, summaries, advice) for n, record in numbered), path)


def read_article_rows(path: Path) -> list[Row]:
    """Rows of whole documents, which may hold an extract in place of summaries."""
    if unpacked_name(path).suffix.lower() in TABLE_SUFFIXES:
        table = read_table(path, wanted=_ARTICLE_FIELDS, advice=_ARTICLE_ADVICE)
        records: Iterable[Record] = (_with_lists(record, _HEADLINE_FIELDS) for record in table)
    else:
        records = read_records(path)
    return _checked((_article_row(record, n) for n, record in enumerate(records, start=1)), path)


def _article_row(record: Record, number: int) -> Row:
    discourse = _optional(record, "discourse")
    extract = record.fields.get(record.find("extract") or "") or []
    extract = [extract] if isinstance(extract, str) else extract
    if not (isinstance(extract, list) and all(type(passage) is str for passage in extract)):
        raise InputError(f'{record.place}: "extract" must be a list of passages of the text.')
    defaults = {"text": discourse} if discourse else {}
    if extract and not record.find(*_HEADLINE_FIELDS):
        defaults["summaries"] = " ".join(extract)
    whole = Record(record.fields | defaults, record.place)
    row = _row(whole, number, _ARTICLE_FIELDS, _HEADLINE_FIELDS, _ARTICLE_ADVICE)
    return replace(row, extract=tuple(extract), discourse=discourse)


def read_parallel_rows(path: Path, summary_path: Path) -> list[Row]:
    """Pair each line of sentences with the same line of compressions. Its number is its id."""
    return _checked(_parallel_rows(path, summary_path), path)


def parallel_file(path: Path) -> Path | None:
    """NAME.tgt for NAME.src, and NAME.target for NAME.source."""
    name = unpacked_name(path)
    suffix = _PARALLEL_SUFFIXES.get(name.suffix.lower())
    packing = path.name.removeprefix(name.name)
    return path.with_name(name.stem + suffix + packing) if suffix else None


def bare_name(path: Path) -> str:
    """NAME, for NAME.jsonl or NAME.jsonl.gz."""
    return unpacked_name(path).stem


def _checked(found: Iterable[Row], path: Path) -> list[Row]:
    rows: dict[str, Row] = {}
    for row in found:
        if row.id in rows:
            raise InputError(
                f'{row.place}: the id "{row.id}" is already used at {rows[row.id].place}. '
                'Give each row its own id, and name a shared one "document".'
            )
        rows[row.id] = row
    if not rows:
        raise InputError(f"{place(path, 1)}: the file is empty. Give it rows.")
    return list(rows.values())


def _parallel_rows(path: Path, summary_path: Path) -> Iterator[Row]:
    texts, summaries = _filled_lines(path), _filled_lines(summary_path)
    if len(texts) != len(summaries):
        raise InputError(
            f"{path} has {len(texts)} lines and {summary_path} has {len(summaries)}. "
            "Give each compression on the same line as its sentence."
        )
    for number, (text, summary) in enumerate(zip(texts, summaries, strict=True), start=1):
        if text.strip():
            yield Row(str(number), text, (summary,), None, None, place(path, number))
        elif summary.strip():
            raise InputError(
                f"{place(path, number)}: the line is blank, but that of {summary_path} is not. "
                "Give each compression on the same line as its sentence."
            )


def _filled_lines(path: Path) -> list[str]:
    """The lines up to the last one that is not blank."""
    lines = list(read_lines(path))
    while lines and not lines[-1].strip():
        lines.pop()
    return lines


def _with_lists(record: Record, names: Sequence[str]) -> Record:
    """A table holds a list of compressions as its spelling in JSON or, from pandas, in Python."""
    key = record.find(*names)
    if key and record.fields[key].startswith(('["', "['")):
        with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            value = ast.literal_eval(record.fields[key])
            return Record(record.fields | {key: value}, record.place)
    return record


def _row(
    record: Record,
    number: int,
    texts: Sequence[str],
    summaries: Sequence[str],
    advice: str,
) -> Row:
    text_key, text = _required(record, texts, advice)
    key, short = _required(record, summaries, advice)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{record.place}: "{text_key}" must be a string, and not blank.')
    if len(text) > (most := limits.RECORD_CHARACTERS):
        raise limits.too_large(record.place, "the text", most, "characters", "Split it.")
    if isinstance(short, str):
        short = [short]
    if not (isinstance(short, list) and short and all(type(s) is str for s in short)):
        raise InputError(f'{record.place}: "{key}" must be a list of one or more strings.')
    return Row(
        id=_optional(record, "id") or str(number),
        text=text,
        summaries=tuple(short),
        split=_optional(record, "split"),
        document=_optional(record, *(name for name in _DOCUMENT_FIELDS if name not in texts)),
        place=record.place,
    )


def _required(record: Record, names: Sequence[str], advice: str) -> tuple[str, Any]:
    key = record.find(*names)
    if key is None:
        found = ", ".join(map(repr, record.fields)) or "no fields"
        raise MissingFieldError(
            f'{record.place}: the row has no "{names[0]}"; it has {found}. {advice}'
        )
    return key, record.fields[key]


def _optional(record: Record, *names: str) -> str | None:
    key = record.find(*names)
    value = None if key is None else record.fields[key]
    return None if value is None else str(value).strip() or None
