import typer


def train(context: typer.Context) -> None:
    """Train, test and write a run folder; with -m, sweep."""
    from treeprune.training.command import run_command

    outcome = run_command(context.args)
    if outcome.folders:
        from treeprune.runs.report import run_overview

        typer.echo(run_overview(outcome.folders))
    if outcome.failures:
        from treeprune.training.jobs import raise_failures

        raise_failures(outcome.failures)
