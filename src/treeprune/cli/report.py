"""`treeprune report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run, or a folder of runs.")],
    format: Annotated[
        str | None,
        typer.Option(help="What to print: text (the default), markdown, latex, csv or json."),
    ] = None,
    compare: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="A B", help="Two run folders: print a paired test of B minus A."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Add a paired test of every configuration against RUN."),
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give one of the report's tables alone.")
    ] = None,
    rows: Annotated[
        str | None,
        typer.Option(metavar="KEYS", help="Make your own table, with a row for each value."),
    ] = None,
    columns: Annotated[
        str | None, typer.Option(metavar="KEYS", help="The keys of your table's columns.")
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="What your table or plot shows, as in f1,validation/t."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Use only such runs in your table or plot."),
    ] = None,
    caption: Annotated[str | None, typer.Option(help="A lone table's caption.")] = None,
    label: Annotated[str | None, typer.Option(help="A lone table's LaTeX label.")] = None,
    plot: Annotated[
        str | None, typer.Option(metavar="KEY", help="Plot the metrics against this key.")
    ] = None,
    lines: Annotated[
        str | None,
        typer.Option(metavar="KEYS", help="The keys of the plot's lines; by default all others."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write to this file, in the format of its suffix."),
    ] = None,
) -> None:
    """Make tables and plots from every run under DIR, and save them in DIR/report."""
    from treeprune.reports.options import answer_options

    page = answer_options(
        folder.expanduser(),
        format=format,
        compare=(compare[0].expanduser(), compare[1].expanduser()) if compare else None,
        baseline=baseline.expanduser() if baseline else None,
        table=table,
        rows=rows,
        columns=columns,
        metrics=metrics,
        where=where or None,
        caption=caption,
        label=label,
        plot=plot,
        lines=lines,
        output=output.expanduser() if output else None,
    )
    typer.echo(page, nl=False)
