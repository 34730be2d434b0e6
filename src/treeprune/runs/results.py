"""A finished run's scores, as a program wants them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeprune.evaluation.metrics import selection_key
from treeprune.files.records import read_json
from treeprune.runs.folder import (
    HELD_OUT_SPLITS,
    SCORES,
    Run,
    criterion,
    read_config,
    read_run,
    spread,
)
from treeprune.runs.identity import flattened


@dataclass(frozen=True)
class OverSeeds:
    mean: float
    std: float
    """The sample deviation, or 0 for one seed."""


@dataclass(frozen=True)
class RunResult:
    folder: Path
    validation: dict[str, OverSeeds]
    test: dict[str, OverSeeds]
    config: dict[str, Any] = field(repr=False)


def read_result(folder: Path) -> RunResult:
    if (folder / SCORES).is_file():
        scores = read_json(folder / SCORES)
        validation, test = (
            {name: OverSeeds(value, 0.0) for name, value in flattened(scores[split]).items()}
            for split in HELD_OUT_SPLITS
        )
    else:
        seeds = read_run(folder).seeds
        validation, test = (
            {name: OverSeeds(**own) for name, own in spread(seeds, split).items()}
            for split in HELD_OUT_SPLITS
        )
    return RunResult(folder, validation, test, read_config(folder))


def selection_score(run: Run) -> float:
    """Return what a search maximises: the seeds' mean of `select_by` on validation.

    A run that keeps under half the gold rate scores its rate less 100, and so below all others.
    """
    means = {name: own["mean"] for name, own in spread(run.seeds, "validation").items()}
    keeps_enough, value = selection_key(means, criterion(run.config))
    return value if keeps_enough else value - 100
