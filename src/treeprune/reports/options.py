"""Do what the options of `treeprune report` ask for: the whole report, one table or one plot."""

import logging
from collections.abc import Sequence
from pathlib import Path

from treeprune.errors import InputError
from treeprune.files.writing import write_text
from treeprune.reports.chosen_tables import make_table, pick_table
from treeprune.reports.formats import SUFFIXES, format_of
from treeprune.reports.report import report_tables, write_report

log = logging.getLogger(__name__)

_TAKES = {
    "--plot": {"plot", "metrics", "lines", "where"},
    "--table": {"table", "format", "caption", "label", "compare", "baseline"},
    "a table of your own": {"rows", "columns", "metrics", "where", "format", "caption", "label"},
    "the whole report": {"format", "compare", "baseline"},
}


def answer_options(
    folder: Path,
    *,
    format: str | None,
    compare: tuple[Path, Path] | None,
    baseline: Path | None,
    table: str | None,
    rows: str | None,
    columns: str | None,
    metrics: str | None,
    where: Sequence[str] | None,
    caption: str | None,
    label: str | None,
    plot: str | None,
    lines: str | None,
    output: Path | None,
) -> str:
    """Return what to print, which is nothing if it went to a file."""
    given = {name for name, value in locals().items() if value is not None} - {"folder", "output"}
    _check_options(given)
    values = _values(where or ())
    if table is None and given & {"compare", "baseline"} and given & {"caption", "label"}:
        table = "comparison" if compare else "baseline"
    if plot is not None:
        from treeprune.reports.chosen_plots import make_plot  # matplotlib is slow to import.

        file = output or folder / "report" / f"by_{plot}.pdf"
        make_plot(folder, plot, metrics=metrics, lines=lines, where=values, output=file)
        log.info("Wrote the plot to %s", file)
        return ""
    if format is None:
        format = format_of(output) if output else "text"
    if table is not None:
        tables = report_tables([folder], compare=compare, baseline=baseline)
        page = pick_table(tables, table, caption=caption, label=label).to_format(format)
    elif given <= _TAKES["the whole report"]:
        page = write_report(folder, format, compare=compare, baseline=baseline)
    else:
        page = make_table(
            folder,
            rows=rows,
            columns=columns or (),
            metrics=metrics,
            where=values,
            caption=caption,
            label=label,
        ).to_format(format)
    if output is None:
        return page
    write_text(output, page)
    if (named := SUFFIXES.get(output.suffix.lower(), format)) != format:
        log.warning("warning: %s holds %s, though its suffix says %s.", output, format, named)
    log.info("Wrote %s", output)
    return ""


def _check_options(given: set[str]) -> None:
    if "lines" in given and "plot" not in given:
        raise InputError("--lines is for a plot. Add --plot KEY.")
    if {"compare", "baseline"} <= given and given & {"caption", "label"} and "table" not in given:
        raise InputError(
            "A caption or label is for one table. Add --table comparison or --table baseline."
        )
    if not any(given <= taken for taken in _TAKES.values()):
        kind = next(
            (f"--{own}" for own in ("plot", "table") if own in given), "a table of your own"
        )
        raise InputError(f"--{min(given - _TAKES[kind])} does not go with {kind}. Leave it out.")


def _values(conditions: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for condition in conditions:
        key, sign, value = condition.partition("=")
        if not sign or key in values:
            raise InputError(f'--where takes KEY=VALUE, once for a key, and not "{condition}".')
        values[key] = value
    return values
