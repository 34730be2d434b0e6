"""Lay configurations out in a table, by the values of some keys."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from treeprune.reports.bold import has_best, with_bold
from treeprune.reports.entries import (
    Entry,
    Place,
    bare,
    baseline_metrics,
    choice_note,
    choose,
    data_keys,
    partition,
    seeds_note,
)
from treeprune.reports.results import BASELINE_NAMES
from treeprune.reports.table import Table, TableRow, rounded_rows

_NAMED_BY_VALUE = ("corpus", "label", "model", "head")


class _Cell(NamedTuple):
    corpus: str
    metrics: TableRow


_Line = tuple[TableRow, dict[Place, _Cell]]
"""A row's keys, and its cell under each value of the columns' keys."""


def pivot_table(
    entries: Sequence[Entry],
    *,
    name: str,
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    metrics: Sequence[str],
) -> Table:
    """Make a row for each value of the rows' keys, and the metrics for each of the columns'."""
    across = partition(entries, columns)
    # Scores on different test sets must never be rivals for one cell.
    if "corpus" not in rows and any(len(partition(own, ["corpus"])) > 1 for own in across.values()):
        rows = ["corpus", *rows]
    if not {*rows} - {"corpus"} and "model" not in columns:
        rows = [*rows, "model"]
    rows = [*rows, *data_keys(entries, [*rows, *columns])]
    lines: list[_Line] = []
    crowds, shown = [], []
    for place, own in partition(entries, rows).items():
        cells = {}
        for column, candidates in partition(own, columns).items():
            crowds.append(candidates)
            shown.append(best := choose(candidates))
            cells[column] = _Cell(best.corpus.name, best.metrics)
        lines.append((dict(zip(rows, place, strict=True)), cells))
    naming = next((key for key in rows if key != "corpus"), "system")
    baselines = list(_baseline_lines(entries, rows, columns, metrics, naming))
    lines += baselines
    if rows and rows[0] == "corpus":
        lines.sort(key=lambda line: str(line[0]["corpus"]))

    spans = dict(zip(across, place_names(columns, across), strict=True))
    exact = {place: ", ".join(map(key_text, columns, place)) for place in across}
    names = {(p, m): f"{exact[p]}/{m}" if columns else m for p in across for m in metrics}
    filled: list[TableRow] = []
    contests: dict[tuple[int, str], Hashable] = {}
    for number, (keys, cells) in enumerate(lines):
        filled.append(row := dict(keys))
        for place, cell in cells.items():
            for metric in filter(cell.metrics.__contains__, metrics):
                row[names[place, metric]] = cell.metrics[metric]
                if has_best(metric):
                    contests[number, names[place, metric]] = cell.corpus, metric
    notes = [
        seeds_note(shown, "Mean ± deviation"),
        choice_note(crowds, "cell"),
        "F1@gold: F1 when keeping as many tokens as the reference."
        * ("f1_at_gold_length" in map(bare, metrics)),
    ]
    table = Table(
        name,
        title,
        [*dict.fromkeys([*rows, *[naming] * bool(baselines)]), *names.values()],
        filled,
        " ".join(filter(None, notes)),
        spans={own: (spans[place], m) for (place, m), own in names.items() if columns},
    )
    return with_bold(table, contests)


def key_text(key: str, value: object) -> str:
    """Name a key's value, with the key unless the value speaks for itself."""
    return str(value) if key in _NAMED_BY_VALUE else f"{key}={value}"


def place_names(keys: Sequence[str], places: Iterable[Place]) -> list[str]:
    """Name each place for a heading or a legend, with its numbers rounded."""
    rows = rounded_rows((dict(zip(keys, place, strict=True)) for place in places), keys)
    return [", ".join(key_text(key, row[key]) for key in keys) for row in rows]


def baselines_beside(metrics: Sequence[str]) -> list[str]:
    """F1 needs the score for copying. At the gold length, keeping the first words stands for it."""
    kinds = {"f1": "copy", "f1_at_gold_length": "first_words"}
    return [BASELINE_NAMES[kinds[name]] for name in kinds if name in map(bare, metrics)]


def _baseline_lines(
    entries: Sequence[Entry],
    rows: Sequence[str],
    columns: Sequence[str],
    metrics: Sequence[str],
    naming: str,
) -> Iterator[_Line]:
    keys = [key for key in rows if key == "corpus"]
    for place, own in partition(entries, keys).items():
        corpora = {column: same[0].corpus for column, same in partition(own, columns).items()}
        for name in baselines_beside(metrics):
            cells = {p: _Cell(c.name, baseline_metrics(c, name)) for p, c in corpora.items()}
            if any(cell.metrics for cell in cells.values()):
                yield dict(zip(keys, place, strict=True)) | {naming: name}, cells
