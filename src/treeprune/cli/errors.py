"""`treeprune errors`."""

from pathlib import Path
from typing import Annotated

import typer


def errors(
    run: Annotated[Path, typer.Argument(help="A finished run's folder.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The HTML page to write.")],
    other_run: Annotated[Path | None, typer.Argument(help="A run to set beside it.")] = None,
) -> None:
    """Write one page of a run's errors, or of two runs side by side."""
    from treeprune.reports.error_analysis.page import error_page

    error_page(run, other_run, output=output)
