from typing import Annotated

import typer


def reproduce(
    overrides: Annotated[
        list[str] | None, typer.Argument(help="KEY=VALUE, as for train, such as output_dir=paper.")
    ] = None,
) -> None:
    """Run the protocol of Bacciu and Bruno (2018) and print its tables.

    On CLWritten and CLSpoken it selects among five memory sizes for each head, then trains ten
    seeds of each binary winner and of the sequence baselines: under an hour on two cores.
    Started again, it goes on where it stopped. The default folder is runs/reproduce.
    """
    from treeprune.reports.report import write_report
    from treeprune.training.sweeps import protocol

    typer.echo(write_report(protocol.reproduce(overrides or [])))
