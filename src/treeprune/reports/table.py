"""A table of a report, before it takes any format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from treeprune.evaluation.significance import Estimate


@dataclass(frozen=True, slots=True)
class Measure:
    """A figure to round for reading. Only a mean of several seeds has a deviation."""

    mean: float
    std: float | None = None
    digits: int = 1

    def __str__(self) -> str:
        deviation = "" if self.std is None else f"±{self.std:.{self.digits}f}"
        return f"{self.mean:.{self.digits}f}{deviation}"


class RoundedName(str):
    """A name has its numbers rounded for people, and keeps an exact form for CSV and JSON."""

    exact: str

    def __new__(cls, text: str, exact: str | None = None) -> "RoundedName":
        name = super().__new__(cls, text)
        name.exact = text if exact is None else exact
        return name


class Picture(NamedTuple):
    stem: str
    """The name of its files in the report's folder, less `.png` or `.pdf`."""
    caption: str


TableCell = Measure | Estimate | str | int | float
TableRow = dict[str, TableCell]

_HEADINGS = {
    "validation_t": "val. t",
    "compression_rate": "rate",
    "gold_compression_rate": "gold rate",
    "f1": "F1",
    "f1_at_gold_length": "F1@gold",
    "unknown_word_share": "unknown words %",
    "validation_rouge_1": "val. ROUGE-1",
    "rouge_1": "ROUGE-1",
    "rouge_2": "ROUGE-2",
    "rouge_l": "ROUGE-L",
    "cross_validation": "cross-validation",
    "held_out": "held out",
    "a": "A",
    "b": "B",
    "difference": "B minus A",
}


@dataclass(frozen=True)
class Table:
    name: str
    """What programs know it by in CSV and JSON, such as `table_4`."""
    title: str
    columns: Sequence[str]
    rows: Sequence[Mapping[str, TableCell]]
    """A row leaves out the columns that it has no value for."""
    note: str = ""
    picture: Picture | None = None
    """Shown below the table, in the formats that can."""
    spans: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For a column under a shared heading: that heading, and the metric that the column holds."""
    bold: frozenset[tuple[int, str]] = frozenset()
    """The row number and column of each cell to print in bold."""

    @property
    def headings(self) -> list[str]:
        return [
            ": ".join([self.spans[column][0], heading(self.spans[column][1])])
            if column in self.spans
            else heading(column)
            for column in self.columns
        ]

    def holds_figures(self, column: str) -> bool:
        return any(not isinstance(row.get(column, ""), str) for row in self.rows)

    def holds_prose(self, column: str) -> bool:
        return any(len(str(row.get(column, ""))) > 40 for row in self.rows)

    def printed_rows(self) -> list[list[str]]:
        """The cells as people read them. Rows leave the corpus blank until it changes."""
        printed, above = [], None
        for row in rounded_rows(self.rows, self.columns):
            shown = {**row, "corpus": ""} if row.get("corpus") == above else row
            printed.append([one_line(str(shown.get(column, ""))) for column in self.columns])
            above = row.get("corpus")
        return printed


def rounded(values: Iterable[TableCell]) -> list[TableCell]:
    """Round the floats to three significant digits, or to as many more as keep them apart."""
    cells = list(values)
    numbers = {cell for cell in cells if isinstance(cell, int | float)}
    for digits in range(3, 17):
        short = [_round(cell, digits) if isinstance(cell, float) else cell for cell in cells]
        if len({cell for cell in short if isinstance(cell, int | float)}) >= len(numbers):
            return short
    return cells


def rounded_rows(rows: Iterable[Mapping[str, TableCell]], keys: Iterable[str]) -> list[TableRow]:
    """Copy the rows, with each of these keys' values rounded as a set."""
    copies = [dict(row) for row in rows]
    for key in keys:
        own = [row for row in copies if key in row]
        for row, cell in zip(own, rounded(row[key] for row in own), strict=True):
            row[key] = cell
    return copies


def _round(number: float, digits: int) -> float:
    """Digits before the point are all kept."""
    return float(f"{number:.{max(digits, len(f'{abs(number):.0f}'))}g}")


def heading(column: str) -> str:
    """Return what people read for a column's or a metric's name."""
    name = column.removesuffix("_difference")
    if name.startswith("validation/"):
        return f"val. {heading(name.removeprefix('validation/'))}"
    return _HEADINGS.get(name, name)


def one_line(text: str) -> str:
    """Put spaces for line breaks and control characters, which break tables and terminals."""
    return "".join(
        " " if letter.isspace() or letter < " " or "\x7f" <= letter <= "\x9f" else letter
        for letter in text
    )
