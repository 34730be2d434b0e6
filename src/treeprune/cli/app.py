"""The `treeprune` command: its subcommands, and how errors reach the user."""

import gc
import sys
from typing import Annotated

import typer

from treeprune import InputError, TreepruneError, __version__
from treeprune.cli import (
    compress,
    data,
    errors,
    evaluate,
    headline,
    parse,
    report,
    reproduce,
    score,
    train,
)
from treeprune.files.process import collect_garbage_seldom, show_messages
from treeprune.registry import load_plugins

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
_PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_PASS_THROUGH, add_help_option=False)(train.train)
app.command()(compress.compress)
app.command()(headline.headline)
app.command()(parse.parse)
app.command()(reproduce.reproduce)
app.command()(report.report)
app.command()(evaluate.evaluate)
app.command()(errors.errors)
app.command()(score.score)
app.add_typer(data.app, name="data")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Shorten text by pruning its parse tree."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"treeprune {__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    show_messages()
    collect_garbage_seldom()
    try:
        load_plugins()
        app(prog_name="treeprune")
    except TreepruneError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        # Such as a full disk behind standard output.
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()
