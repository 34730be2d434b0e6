"""What `train` prints when it ends, and what `report` writes."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treeprune.errors import InputError, TreepruneError, unknown_name
from treeprune.files.writing import write_bytes
from treeprune.reports.comparisons import (
    baseline_table,
    comparison_table,
    find_group,
    interval_table,
)
from treeprune.reports.data_tables import (
    draw_learning_curve,
    learning_curve_tables,
    train_by_test_tables,
)
from treeprune.reports.document_tables import document_tables, has_headlines, headline_samples
from treeprune.reports.entries import entries_of, finished_runs, run_folders_under
from treeprune.reports.examples import (
    accuracy_table,
    draw_accuracy_classes,
    example_tables,
    sentence_rows,
)
from treeprune.reports.formats import TEXT_WIDTH, as_csv, as_json, as_markdown, as_text
from treeprune.reports.latex import as_latex
from treeprune.reports.paper_tables import competitors, featured, paper_tables
from treeprune.reports.rate_plot import draw_f1_by_rate
from treeprune.reports.results import (
    LEGEND,
    CorpusGroups,
    by_corpus,
    differing_settings,
    result_rows,
    results_table,
    test_columns,
)
from treeprune.reports.scores import score_corpora
from treeprune.reports.table import Table, TableRow, rounded_rows
from treeprune.runs.discovery import find_run_folders, read_runs
from treeprune.runs.groups import Group, pool

log = logging.getLogger(__name__)

_FORMATS: dict[str, Callable[[Sequence[Table]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "latex": as_latex,
    "csv": as_csv,
    "json": as_json,
}
_FILES = {
    "markdown": "report.md",
    "latex": "report.tex",
    "csv": "report.csv",
    "json": "report.json",
}


@dataclass(frozen=True)
class Report:
    """A report's tables and plots, before they take any format."""

    tables: list[Table]
    pictures: dict[str, bytes]
    """Each plot's PNG and PDF, by file name."""


def run_overview(paths: Sequence[Path]) -> str:
    """A results table for each corpus of these runs, and samples if they are one configuration."""
    runs, left_out = read_runs(paths)
    groups = pool(runs)
    corpora = by_corpus(groups)
    keys = list(dict.fromkeys(["model", *differing_settings(corpora)]))
    plain = [corpus for corpus in corpora if not has_headlines(corpus.groups[0])]
    tables = [_overview(c, keys, note=LEGEND if c is plain[-1] else "") for c in plain]
    tables += document_tables(corpora)
    if len(groups) == 1:
        tables.append(_samples(groups[0]) if plain else headline_samples(groups[0]))
    return as_text(tables + _left_out_tables(left_out), width=TEXT_WIDTH).rstrip()


def write_report(
    folder: Path,
    format: str = "text",
    *,
    compare: tuple[Path, Path] | None = None,
    baseline: Path | None = None,
) -> str:
    """Write the report of every run under `folder` to its `report/`, and return one format.

    Given two runs to compare, what is returned holds the paired tests alone.
    """
    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    report = _contents(find_run_folders(folder), folder, compare=compare, baseline=baseline)
    pages = {name: _FORMATS[kind](report.tables).encode() for kind, name in _FILES.items()}
    _save(folder / "report", pages | report.pictures)
    paired = [table for table in report.tables if table.name in ("comparison", "baseline")]
    return _FORMATS[format](paired if compare else report.tables)


def report_contents(run_folders: Sequence[Path]) -> Report:
    """Return the tables and plots of these runs' report, and write nothing."""
    paths = [path.absolute() for path in run_folders]
    return _contents(paths, _shared_folder([path.parent for path in paths]))


def report_tables(
    folders: Sequence[Path],
    *,
    compare: tuple[Path, Path] | None = None,
    baseline: Path | None = None,
) -> list[Table]:
    """Return the tables of the report on every run under these folders, and draw nothing."""
    roots = [folder.absolute() for folder in folders]
    paths, shared = run_folders_under(roots), _shared_folder(roots)
    return _contents(paths, shared, compare=compare, baseline=baseline, draw=False).tables


def _shared_folder(paths: Sequence[Path]) -> Path:
    return Path(os.path.commonpath(paths)) if paths else Path.cwd()


def _contents(
    paths: Sequence[Path],
    folder: Path,
    *,
    compare: tuple[Path, Path] | None = None,
    baseline: Path | None = None,
    draw: bool = True,
) -> Report:
    runs, left_out = finished_runs(paths, folder)
    groups = pool(runs)
    # The tables on tokens would only say how well a headline model fits its derived labels.
    documents = by_corpus(group for group in groups if has_headlines(group))
    corpora = by_corpus(group for group in groups if not has_headlines(group))
    # The runs that the user named come first, so that a mistake in them is told at once.
    base = None if baseline is None else find_group(baseline, folder, groups)
    pair = [find_group(run, folder, groups) for run in compare or ()]
    if any(map(has_headlines, [*pair, *([base] if base else [])])):
        raise InputError(
            "Paired tests are for sentences. `treeprune score` gives ROUGE's intervals."
        )
    paired = [comparison_table(*pair)] if pair else []
    tests = score_corpora(corpora, on_error=_warn_unscored)
    paired += [baseline_table(base, tests)] if base else []
    selected = {corpus.name: featured(corpus.groups) for corpus in competitors(corpora)}
    entries = entries_of(corpora or documents)
    curves = learning_curve_tables(entries)
    classes = accuracy_table(selected)
    tables = [
        *([results_table(corpora)] if corpora else []),
        *document_tables(corpora + documents),
        *curves,
        *train_by_test_tables(entries),
        *_left_out_tables({path.relative_to(folder): why for path, why in left_out.items()}),
        *paper_tables(corpora),
        *example_tables(selected),
        *([classes] if selected else []),
        *([interval_table(tests)] if tests else []),
        *paired,
    ]
    if not draw:
        return Report(tables, {})
    plots = draw_accuracy_classes(classes) if selected else {}
    plots |= draw_f1_by_rate(tests) if corpora else {}
    plots |= draw_learning_curve(entries) if curves else {}
    return Report(tables, plots)


def _warn_unscored(error: InputError) -> None:
    log.warning("warning: %s Its configuration has no intervals and is not plotted.", error)


def _save(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        for name, content in files.items():
            write_bytes(folder / name, content)
    except TreepruneError as error:
        log.warning("warning: %s The report is not saved.", error)
    else:
        log.info("Wrote the report to %s", folder)


def _overview(corpus: CorpusGroups, keys: Sequence[str], *, note: str) -> Table:
    """The settings share one column, which wraps, so that any sweep fits a terminal."""
    heading = ", ".join(keys)
    rows: list[TableRow] = []
    for row in rounded_rows(result_rows(corpus, keys), keys):
        # A dash holds the place of a key that a configuration lacks. Baselines have only a name.
        values = [row.get(key, "-") for key in keys] if "seeds" in row else [row["model"]]
        rows.append(row | {heading: ", ".join(map(str, values))})
    title = f"{corpus.name}: t on validation, the rest on the test set"
    if gold := rows[0].get("gold_compression_rate"):
        title += f", whose gold rate is {str(gold).partition('±')[0]}"
    return Table(
        "results", title, [heading, "seeds", "validation_t", *test_columns([corpus])], rows, note
    )


def _samples(group: Group) -> Table:
    rows: list[TableRow] = []
    for sentence in group.samples(3):
        rows += [*sentence_rows(sentence), {}]
    title = f"Test samples from seed {group.best()[1].seed}"
    return Table("samples", title, ["role", "sentence"], rows[:-1])


def _left_out_tables(left_out: Mapping[Path, str]) -> list[Table]:
    rows: list[TableRow] = [{"run": str(path), "reason": why} for path, why in left_out.items()]
    return [Table("left_out", "Runs left out", ["run", "reason"], rows)] if rows else []
