"""One table for a paper: of the user's own keys and metrics, or one of the report's."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treeprune.errors import InputError, unknown_name
from treeprune.files.writing import write_text
from treeprune.reports.bold import with_bold_by_corpus, with_bold_explained
from treeprune.reports.entries import (
    Entry,
    Folders,
    Names,
    check_keys,
    check_metrics,
    folder_list,
    partition,
    read_entries,
    varying_keys,
)
from treeprune.reports.formats import as_csv, as_json, as_markdown_table, as_text, format_of
from treeprune.reports.latex import as_latex_float
from treeprune.reports.pivot import pivot_table
from treeprune.reports.report import report_tables
from treeprune.reports.table import Table

_PAPERS_NUMBER = re.compile(r"^(Table [IV]+|Figure \d+)\. ")
_NEEDS_SENTENCES = "it needs a run on sentences, trained on the whole of its own corpus"
_WHY_EMPTY = {
    "comparison": "it needs two runs, as in treeprune report DIR --compare A B",
    "baseline": "it needs a run to test against, as in treeprune report DIR --baseline RUN",
    "headlines": "no run is on documents",
    "nodes": "no run is of a kernel system",
    "results": "all the runs are on documents, and are in the table headlines",
    "learning_curve": "no configuration was trained at more than one train_share",
    "train_by_test": "it needs two test sets, and a model that treeprune evaluate tested on "
    "another corpus",
    "left_out": "no run failed, is unfinished or is unreadable",
    "intervals": "no run on sentences has predictions that can be read",
    "table_2": f"{_NEEDS_SENTENCES}, of the paper's td_tree_lstm with the binary head",
    "table_3": f"{_NEEDS_SENTENCES}, of the paper's td_tree_lstm with the vectorial head",
    **dict.fromkeys(["table_1", "table_4", "table_5", "figure_7"], _NEEDS_SENTENCES),
    **dict.fromkeys(["table_6", "table_7"], f"{_NEEDS_SENTENCES}, with an imperfect compression"),
}


@dataclass(frozen=True, repr=False)
class PaperTable:
    """A table stands alone, with its caption and label. A notebook shows it as it is."""

    table: Table
    label: str

    def to_latex(self) -> str:
        """Return a float, which needs the booktabs and graphicx packages."""
        # LaTeX numbers its tables itself.
        table = replace(self.table, title=_PAPERS_NUMBER.sub("", self.table.title))
        return as_latex_float(with_bold_explained(table), self.label)

    def to_markdown(self) -> str:
        return as_markdown_table(with_bold_explained(self.table))

    def to_text(self) -> str:
        return as_text([self.table])

    def to_csv(self) -> str:
        return as_csv([self.table])

    def to_json(self) -> str:
        return as_json([self.table])

    def to_format(self, format: str) -> str:
        """Return the table as text, markdown, latex, csv or json."""
        writers = {
            "text": self.to_text,
            "markdown": self.to_markdown,
            "latex": self.to_latex,
            "csv": self.to_csv,
            "json": self.to_json,
        }
        if format not in writers:
            raise unknown_name("format", format, writers)
        return writers[format]()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the suffix names: .tex, .md, .txt, .csv or .json."""
        file = Path(path).expanduser()
        write_text(file, self.to_format(format_of(file)))

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def make_table(
    folders: Folders,
    *,
    rows: Names | None = None,
    columns: Names = (),
    metrics: Names | None = None,
    where: Mapping[str, object] | None = None,
    name: str | None = None,
    caption: str | None = None,
    label: str | None = None,
) -> PaperTable:
    """Tabulate the runs under one folder or several, as means and deviations over seeds.

    `rows` and `columns` are keys, spelt as on the command line, or `corpus`, `trained_on` and
    `label`. By default the rows are the keys that differ. A metric such as `f1` is on the test
    set, and `validation/f1` is not. `where` keeps only the runs with these values. If several
    configurations fall in one cell, it shows the best on validation, and the note says so.

    `name` gives one of the report's own tables instead, such as `table_5`.
    """
    if name is not None:
        if rows is not None or columns or metrics is not None or where:
            raise InputError(
                f'The table "{name}" has its own rows, columns and metrics. Give a name, or those.'
            )
        tables = report_tables(folder_list(folders))
        return pick_table(tables, name, caption=caption, label=label)
    entries = read_entries(folders, where)
    across = check_keys(columns, entries)
    down = _default_rows(entries, across) if rows is None else check_keys(rows, entries)
    if both := [key for key in down if key in across]:
        raise InputError(f'"{both[0]}" is a key of both the rows and the columns. Choose one.')
    chosen = check_metrics(metrics, entries)
    corpora = {entry.corpus.name for entry in entries}
    title = (
        "Results" if any(metric.startswith("validation/") for metric in chosen) else "Test results"
    )
    title += f" on {min(corpora)}" if len(corpora) == 1 else ""
    table = pivot_table(
        entries, name="results", title=caption or title, rows=down, columns=across, metrics=chosen
    )
    return PaperTable(table, label or "tab:results")


def pick_table(
    tables: Sequence[Table], name: str, *, caption: str | None, label: str | None
) -> PaperTable:
    """Take one of a report's tables out of it."""
    named = {table.name: table for table in tables}
    if name not in named:
        if name in _WHY_EMPTY:
            raise InputError(f'The table "{name}" is empty: {_WHY_EMPTY[name]}.')
        raise unknown_name("table", name, named)
    table = with_bold_by_corpus(named[name])
    if caption:
        # These titles say what was compared, which nothing else in the table does.
        kept = f"{table.title}. " * (name in ("comparison", "baseline"))
        table = replace(table, title=caption, note=kept + table.note)
    return PaperTable(table, label or f"tab:{name}")


def _default_rows(entries: Sequence[Entry], columns: Sequence[str]) -> list[str]:
    """Labels stand in for the keys that differ, where they tell all configurations apart."""
    is_labelled = "label" not in columns and all(entry.keys["label"] for entry in entries)
    if is_labelled and len(partition(entries, ["corpus", "label", *columns])) == len(entries):
        return ["label"]
    return varying_keys(entries, given=columns)
