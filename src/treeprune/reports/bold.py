"""Find the best figure of each metric, which a table for a paper prints in bold."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from treeprune.evaluation.significance import Estimate
from treeprune.reports.table import Measure, Table

_WITHOUT_RIVALS = ("table_1", "figure_7", "nodes", "comparison")
_NOTE = "Bold: the best of each metric on a test set."


def has_best(metric: str) -> bool:
    """Say whether more is better. Of a rate, neither more nor less is."""
    return not metric.removesuffix("_difference").endswith("compression_rate")


def with_bold(table: Table, contests: Mapping[tuple[int, str], Hashable]) -> Table:
    """Mark the greatest cell of each contest, given each cell's by row number and column.

    Cells that print alike win together, and a cell without rivals is not marked.
    """
    scores: dict[Hashable, dict[tuple[int, str], float]] = {}
    for (number, column), contest in contests.items():
        cell = table.rows[number].get(column)
        if isinstance(cell, Measure | Estimate):
            digits = cell.digits if isinstance(cell, Measure) else 1 if cell.p is None else 2
            scores.setdefault(contest, {})[number, column] = round(cell.mean, digits)
    bold: set[tuple[int, str]] = set()
    for rivals in scores.values():
        best = max(rivals.values())
        bold |= {place for place, score in rivals.items() if score == best and len(rivals) > 1}
    return replace(table, bold=frozenset(bold))


def with_bold_by_corpus(table: Table) -> Table:
    """Mark the best in one of the report's tables. Quoted rows are of other test sentences."""
    if table.bold or table.spans or table.name in _WITHOUT_RIVALS:
        return table
    contests = {
        (number, column): (row.get("corpus"), column)
        for number, row in enumerate(table.rows)
        for column in filter(has_best, table.columns)
        if not str(row.get("system")).endswith("(quoted)")
    }
    return with_bold(table, contests)


def with_bold_explained(table: Table) -> Table:
    """Say in the note what bold means, for the formats that have it."""
    return replace(table, note=f"{table.note} {_NOTE}".strip()) if table.bold else table
