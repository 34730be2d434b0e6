"""`treeprune evaluate`."""

from typing import Annotated

import typer


def evaluate(
    run: Annotated[str, typer.Argument(help="A finished run, a model's folder, or packaged.")],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY=VALUE]...",
            help="corpus and its keys, annotator, parser, folds, fold, metrics, label, output_dir.",
        ),
    ] = None,
) -> None:
    """Test every seed of a run, on its own corpus or another, and write a run folder."""
    from treeprune.reports.report import run_overview
    from treeprune.training.evaluating import evaluate_run

    typer.echo(run_overview([evaluate_run(run, overrides or [])]))
