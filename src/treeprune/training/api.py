"""`treeprune train` and `treeprune evaluate` as functions."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from hydra.core.global_hydra import GlobalHydra

from treeprune.errors import InputError
from treeprune.runs.results import RunResult, read_result
from treeprune.training.command import run_command


def train(*overrides: str) -> Any:
    """Do what `treeprune train` does, and return the run's result.

    A result has `folder`, `config`, and for `validation` and `test` each metric's `mean` and `std`
    over the seeds. A sweep ("-m") returns a list of results, or raises once all its jobs have
    ended if one failed.
    """
    _check_strings(overrides)
    with _own_hydra():
        outcome = run_command(overrides)
    if outcome.failures:
        from treeprune.training.sweeps.jobs import raise_failures

        raise_failures(outcome.failures)
    if outcome.parser_scores:
        return read_result(outcome.parser_scores.parent)
    results = [read_result(folder) for folder in outcome.folders]
    # A process of a DDP run other than the first, and a flag such as --cfg, have no result.
    return results if outcome.is_sweep else next(iter(results), None)


def evaluate(run: str | os.PathLike[str], *overrides: str) -> RunResult:
    """Do what `treeprune evaluate` does, and return the result as `train` would."""
    from treeprune.training.evaluating import evaluate_run

    _check_strings(overrides)
    with _own_hydra():
        return read_result(evaluate_run(os.fspath(run), overrides))


def _check_strings(overrides: Sequence[object]) -> None:
    for wrong in [own for own in overrides if not isinstance(own, str)]:
        raise InputError(f'Give each override as a string, such as "annotator=2", not {wrong!r}.')


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Leave the Hydra of the caller's own application as it was."""
    theirs = GlobalHydra.instance().hydra
    try:
        yield
    finally:
        GlobalHydra.instance().hydra = theirs
