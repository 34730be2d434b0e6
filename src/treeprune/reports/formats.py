"""Tables as text, Markdown, CSV and JSON. Whatever a cell holds stays text."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import rich.box
import rich.console
import rich.table
from rich.text import Text

from treeprune.errors import unknown_name
from treeprune.evaluation.significance import Estimate
from treeprune.reports.table import Measure, RoundedName, Table, TableCell, one_line

TEXT_WIDTH = 100
SUFFIXES = {".txt": "text", ".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def format_of(file: Path) -> str:
    """Return the format that a file's suffix names."""
    if file.suffix.lower() not in SUFFIXES:
        raise unknown_name("suffix for a table", file.suffix, SUFFIXES)
    return SUFFIXES[file.suffix.lower()]


def as_text(tables: Sequence[Table], *, width: int | None = None) -> str:
    """Lay tables out for a terminal. Given a width, their text wraps to fit; figures never do."""
    page = io.StringIO()
    console = rich.console.Console(
        file=page, width=width or 1000, color_system=None, force_jupyter=False, legacy_windows=False
    )
    for table in tables:
        grid = rich.table.Table(
            box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for column, heading in zip(table.columns, table.headings, strict=True):
            figures = table.holds_figures(column)
            grid.add_column(
                Text(one_line(heading)),
                justify="right" if figures else "left",
                no_wrap=figures,
                overflow="fold",
                max_width=70,
            )
        for row in table.printed_rows():
            grid.add_row(*map(Text, row))
        console.print(Text(one_line(table.title)), width=TEXT_WIDTH)
        console.print(grid)
        if table.note:
            console.print(Text(one_line(table.note)), width=TEXT_WIDTH)
        console.print()
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines()).rstrip() + "\n"


def as_markdown(tables: Sequence[Table]) -> str:
    blocks = ["# Results"]
    for table in tables:
        blocks += [f"## {_markdown(table.title)}", _markdown_grid(table), _markdown(table.note)]
        if table.picture:
            blocks.append(f"![{table.picture.caption}]({table.picture.stem}.png)")
    return "\n\n".join(filter(None, blocks)) + "\n"


def as_markdown_table(table: Table) -> str:
    """Give one table with its title and note, to paste into a page."""
    blocks = [_markdown(table.title), _markdown_grid(table), _markdown(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def plain_rows(table: Table) -> tuple[list[str], list[list[object]]]:
    """Return flat columns and unrounded cells, as the CSV has them. An empty cell is None."""
    by_column = [
        [_csv_fields(column, row[column]) if column in row else {} for row in table.rows]
        for column in table.columns
    ]
    flat = [
        (name, [cell.get(name) for cell in cells])
        for column, cells in zip(table.columns, by_column, strict=True)
        for name in dict.fromkeys([column, *(name for cell in cells for name in cell)])
    ]
    rows = zip(*(cells for _, cells in flat), strict=True)
    return [name for name, _ in flat], [list(row) for row in rows]


def as_csv(tables: Sequence[Table]) -> str:
    """One sheet for all tables: `table` names each row's, and deviations and bounds get columns."""
    rows = []
    for table in tables:
        for row in table.rows:
            flat: dict[str, object] = {"table": table.name}
            for column in filter(row.__contains__, table.columns):
                flat |= _csv_fields(column, row[column])
            rows.append({k: _no_formula(v) if isinstance(v, str) else v for k, v in flat.items()})
    sheet = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(sheet, names, lineterminator="\n")
    writer.writerow({name: _no_formula(name) for name in names})
    writer.writerows(rows)
    return sheet.getvalue()


def as_json(tables: Sequence[Table]) -> str:
    content = {
        table.name: {
            "title": table.title,
            "note": table.note,
            "rows": [
                {column: _json_value(row[column]) for column in table.columns if column in row}
                for row in table.rows
            ],
        }
        for table in tables
    }
    return json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


def _markdown_grid(table: Table) -> str:
    rule = ["---:" if table.holds_figures(column) else "---" for column in table.columns]
    rows = [
        [
            f"**{_markdown(cell)}**" if (number, column) in table.bold else _markdown(cell)
            for column, cell in zip(table.columns, row, strict=True)
        ]
        for number, row in enumerate(table.printed_rows())
    ]
    lines = [list(map(_markdown, table.headings)), rule, *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _csv_fields(column: str, cell: TableCell) -> dict[str, object]:
    if isinstance(cell, Measure):
        return {column: cell.mean} | ({} if cell.std is None else {f"{column}_std": cell.std})
    if isinstance(cell, Estimate):
        parts = _estimate_fields(cell)
        return {column: parts.pop("mean")} | {f"{column}_{name}": parts[name] for name in parts}
    return {column: cell.exact if isinstance(cell, RoundedName) else cell}


def _estimate_fields(cell: Estimate) -> dict[str, object]:
    return {name: value for name, value in asdict(cell).items() if name != "p" or value is not None}


def _no_formula(text: str) -> str:
    line = one_line(text)
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def _json_value(cell: TableCell) -> object:
    if isinstance(cell, Estimate):
        return _estimate_fields(cell)
    if isinstance(cell, RoundedName):
        return cell.exact
    return {"mean": cell.mean, "std": cell.std} if isinstance(cell, Measure) else cell
