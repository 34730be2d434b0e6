"""`treeprune report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run, or a folder of runs.")],
    format: Annotated[
        str, typer.Option(help="What to print: text, markdown, latex, csv or json.")
    ] = "text",
) -> None:
    """Make tables and plots from every run under DIR, and save them in DIR/report."""
    from treeprune.runs.report import write_report

    typer.echo(write_report(folder.expanduser(), format), nl=False)
