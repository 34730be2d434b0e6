import typer


def train(context: typer.Context) -> None:
    """Train, test and write a run folder; with -m, sweep."""
    from treeprune.training.command import run_command

    outcome = run_command(context.args)
    if outcome.parser_scores:
        typer.echo(outcome.parser_scores.read_text(encoding="utf-8"), nl=False)
    if outcome.folders:
        from treeprune.reports.report import run_overview

        typer.echo(run_overview(outcome.folders))
    if outcome.failures:
        from treeprune.training.sweeps.jobs import raise_failures

        raise_failures(outcome.failures)
