"""CSV and TSV files, as spreadsheets save them and as people type them."""

import csv
import logging
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from treeprune.errors import InputError, place
from treeprune.files import limits
from treeprune.files.records import CODE_FENCE, Record, field_key
from treeprune.files.text import read_lines, unpacked_name

log = logging.getLogger(__name__)

_DELIMITERS = {".csv": ",;\t|", ".tsv": "\t,;|"}
TABLE_SUFFIXES = tuple(_DELIMITERS)

_HEADER_WITHIN_LINES = 30
_LONGEST_CELL = 2**31 - 1
# In a table of one column a comma is text, so the delimiter is a character that text lacks.
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class _Layout:
    columns: Sequence[str]
    delimiter: str
    header_line: int
    """The header's line number counts from 1. It is 0 if there is no header."""

    @property
    def is_spaced(self) -> bool:
        """Say whether the header has a space after each delimiter, and so the rows do too."""
        return len(self.columns) > 1 and all(name.startswith(" ") for name in self.columns[1:])


def read_table(
    path: Path, *, wanted: Sequence[str], advice: str, unnamed: Sequence[str] = ()
) -> Iterator[Record]:
    """Stream the rows below the header, which is the line that names a `wanted` column.

    A table of sentences without a header gets the `unnamed` columns, if it has as many.
    Any other table without a header is refused with `advice`.
    """
    csv.field_size_limit(_LONGEST_CELL)
    lines = read_lines(path)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    if not any(line.strip() for line in head):
        head += islice((line for line in lines if line.strip()), 1)
        if not "".join(head).strip():
            return
    delimiters = _DELIMITERS[unpacked_name(path).suffix.lower()]
    layout = _find_header(head, delimiters, wanted) or _without_header(head, delimiters, unnamed)
    if layout is None:
        line, cells = _likeliest_header(head, delimiters)
        found = ", ".join(f'"{cell.strip()[:40]}"' for cell in cells if cell.strip())
        raise InputError(
            f'{place(path, line)}: there is no "{wanted[0]}" column; the columns are {found}. '
            f"{advice}"
        )
    if not layout.header_line:
        log.info("%s has no header, so its columns are read as %s.", path, " and ".join(unnamed))
    names = _column_names(layout, wanted, path)
    body = islice(enumerate(chain(head, lines), start=1), layout.header_line, None)
    for line, cells in _rows(body, layout, path):
        is_header_again = layout.header_line and len(names) > 1 and cells == layout.columns
        if not _filled(cells) or is_header_again or CODE_FENCE.fullmatch(",".join(cells)):
            continue
        if _filled(cells[len(names) :]):
            raise InputError(
                f"{place(path, line)}: the row has {len(cells)} cells and the table has "
                f"{len(names)} columns. Put double quotes around a cell that holds "
                f"{layout.delimiter!r}, and double any quotes in it."
            )
        cells += [""] * (len(names) - len(cells))
        row = zip(names, layout.columns, cells, strict=False)
        fields = {name: cell for name, heading, cell in row if heading.strip() or cell.strip()}
        yield Record(fields, place(path, line))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter), [])


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _find_header(head: Sequence[str], delimiters: str, wanted: Sequence[str]) -> _Layout | None:
    keys = {field_key(name) for name in wanted}
    found = []
    for delimiter in delimiters:
        above = 0
        for number, line in enumerate(head, start=1):
            cells = _cells(line, delimiter)
            # A row right below an equally wide one is data, even if one of its cells says "text".
            may_be_header = above < max(2, _filled(cells))
            if may_be_header and keys.intersection(field_key(_bare(cell)) for cell in cells):
                found.append(_Layout(cells, delimiter if cells[1:] else _NO_DELIMITER, number))
            above = _filled(cells)
    first = min(found, key=lambda layout: layout.header_line, default=None)
    if first and _filled(first.columns) == 1:
        # A title above the header may be the same word as the column's name.
        below = (each for each in found if each.header_line <= first.header_line + 2)
        return next((each for each in below if _filled(each.columns) > 1), first)
    return first


def _without_header(head: Sequence[str], delimiters: str, names: Sequence[str]) -> _Layout | None:
    first = next(line for line in head if line.strip())
    # Sentences hold commas far more often than tabs.
    for delimiter in sorted(delimiters, key=lambda each: each != "\t"):
        cells = _cells(first, delimiter)
        if names and len(cells) == len(names) and len(cells[0].split()) > 2:
            return _Layout(names, delimiter, header_line=0)
    return None


def _likeliest_header(head: Sequence[str], delimiters: str) -> tuple[int, list[str]]:
    """Guess the header for an error message: the first line of several cells, or else the first."""
    rows = [
        (number, max((_cells(line, delimiter) for delimiter in delimiters), key=len))
        for number, line in enumerate(head, start=1)
        if line.strip()
    ]
    return next((row for row in rows if _filled(row[1]) > 1), rows[0])


def _bare(heading: str) -> str:
    return heading.strip().strip('"')


def _column_names(layout: _Layout, wanted: Sequence[str], path: Path) -> list[str]:
    """Give every column a name of its own, so that no cell is lost."""
    names: list[str] = []
    for number, heading in enumerate(layout.columns, start=1):
        name = _bare(heading) or f"column {number}"
        if name in names and field_key(name) in map(field_key, wanted):
            raise InputError(
                f'{place(path, layout.header_line)}: two columns are named "{name}". Rename one.'
            )
        names.append(f"{name} {number}" if name in names else name)
    return names


def _rows(
    lines: Iterator[tuple[int, str]], layout: _Layout, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Read each row by CSV's rules, or split it literally if its quotes can only be text."""
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size, most = 0, limits.RECORD_CHARACTERS
        while item := (again.popleft() if again else next(lines, None)):
            taken.append(item)
            if (size := size + len(item[1]) + 1) > most:
                advice = "Check that its quotes are closed, or split it."
                raise limits.too_large(
                    place(path, taken[0][0]), "the row", most, "characters", advice
                )
            yield item[1] + "\n"

    delimiter, width = layout.delimiter, len(layout.columns)
    needs_no_quotes = delimiter in ("\t", _NO_DELIMITER)
    while True:
        taken.clear()
        reader = csv.reader(
            feed(), delimiter=delimiter, skipinitialspace=layout.is_spaced, strict=True
        )
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cells = None
            is_closed = len(taken) == 1 and taken[0][1].count('"') % 2 == 0
            if not (needs_no_quotes or is_closed):
                raise InputError(
                    f"{place(path, taken[0][0])}: a quoted cell is not closed, or holds a bare "
                    'quote. Close it, and write each quote inside it as "".'
                ) from error
        if not taken:
            return
        # A quotation may open in one row and close in a later one. If each line has all its cells,
        # they are separate rows.
        if delimiter == "\t" and len(taken) > 1:
            whole = (text.count("\t") == width - 1 for _, text in taken if text.strip())
            cells = None if all(whole) else cells
        if cells is None:
            cells = taken[0][1].split(delimiter)
            again.extendleft(reversed(taken[1:]))
        yield taken[0][0], cells
