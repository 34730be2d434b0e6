"""`treeprune report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run, or a folder of runs.")],
    format: Annotated[
        str, typer.Option(help="What to print: text, markdown, latex, csv or json.")
    ] = "text",
    compare: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="A B", help="Two run folders: print a paired test of B minus A."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Add a paired test of every configuration against RUN."),
    ] = None,
) -> None:
    """Make tables and plots from every run under DIR, and save them in DIR/report."""
    from treeprune.reports.report import write_report

    page = write_report(
        folder.expanduser(),
        format,
        compare=(compare[0].expanduser(), compare[1].expanduser()) if compare else None,
        baseline=baseline.expanduser() if baseline else None,
    )
    typer.echo(page, nl=False)
