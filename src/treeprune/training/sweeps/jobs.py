"""Plan a sweep's jobs, run them in the order that they need, and sum them up."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from treeprune.errors import InputError, TreepruneError
from treeprune.runs.claim import check_inputs
from treeprune.runs.folder import is_finished
from treeprune.runs.identity import flattened
from treeprune.training.config.composing import Composer, quoted
from treeprune.training.config.settings import Settings
from treeprune.training.corpora import sharing_loader
from treeprune.training.lightning.wandb_summaries import log_summaries
from treeprune.training.run import plan_run
from treeprune.training.sweeps.earlier_runs import missing_runs
from treeprune.training.sweeps.launching import Job, launch
from treeprune.training.sweeps.worker import Failure, in_sweep_folder

log = logging.getLogger(__name__)
_NOT_IN_TITLES = ("seed", "seeds", "output_dir", "label", "logger")


def plan(
    composer: Composer,
    grid: Sequence[Sequence[str]],
    sweep: Path | None = None,
    *,
    varied: Sequence[str] = (),
) -> list[Job]:
    """Give each job a folder in the sweep's, and check them all before any starts.

    A job's title has the keys in which the jobs differ, and those that are `varied` beyond them.
    """
    found: dict[Path, tuple[Sequence[str], Settings]] = {}
    for overrides in grid:
        settings = in_sweep_folder(composer.settings(overrides), sweep)
        if found.setdefault(settings.folder, (overrides, settings))[1] != settings:
            raise InputError(
                "Two jobs differ only in how they run or log, so they would share a folder. "
                "Run them as separate commands, each with its own output_dir."
            )
    titles = _titles([settings.model_dump() for _, settings in found.values()], varied)
    return [
        Job(
            [*own, f"output_dir={quoted(folder)}"], settings, plan_run(settings, title=title), title
        )
        for (folder, (own, settings)), title in zip(found.items(), titles, strict=True)
    ]


def _titles(configs: Sequence[dict[str, Any]], varied: Sequence[str]) -> list[str | None]:
    """Name each job by its label, and by the keys that differ among the jobs with that label."""
    rows = [{k.removesuffix(".name"): v for k, v in flattened(own).items()} for own in configs]
    values: dict[tuple[object, str], set[str]] = {}
    for row in rows:
        for key, value in row.items():
            values.setdefault((row["label"], key), set()).add(repr(value))
    titles = []
    for row in rows:
        keys = [key for key in row if key in varied or len(values[row["label"], key]) > 1]
        parts = [
            f"{key}={row[key]:.3g}" if isinstance(row[key], float) else f"{key}={row[key]}"
            for key in keys
            if key.partition(".")[0] not in _NOT_IN_TITLES
        ]
        titles.append(", ".join(filter(None, [row["label"], *parts])) or None)
    return titles


def run_jobs(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> list[Failure]:
    """Run the jobs that are not finished, with the launcher that the overrides choose."""
    run_earlier_jobs(composer, overrides, jobs)
    # Reading each corpus here finds bad data before any job starts, and fills the cache once.
    read = sharing_loader()
    for job in jobs:
        check_inputs(job.folder, job.run.config, job.run.family.read(read))
    waiting = [job for job in jobs if not is_finished(job.folder)]
    if len(waiting) < len(jobs):
        log.info("%d of %d runs are finished already.", len(jobs) - len(waiting), len(jobs))
    return launch(composer, overrides, waiting)


def run_earlier_jobs(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> None:
    """Launch the recipes that the jobs start from, each after the one that it starts from."""
    stages: dict[int, dict[Path, Job]] = {}
    for job in {
        job.settings.start_from: job for job in jobs if not is_finished(job.folder)
    }.values():
        for depth, (own, settings) in enumerate(
            missing_runs(composer, job.settings, job.overrides)
        ):
            stages.setdefault(depth, {})[settings.folder] = Job(own, settings, plan_run(settings))
    for stage in stages.values():
        raise_failures(launch(composer, overrides, list(stage.values())))


def summarise(jobs: Sequence[Job]) -> None:
    places = [job.run.fitter.logger_choice.wandb for job in jobs if is_finished(job.folder)]
    if chosen := list(filter(None, places)):
        log_summaries(chosen, sweep=jobs[0].folder.parent)


def raise_failures(failures: Sequence[Failure]) -> None:
    if failures:
        names = ", ".join(failure.folder.name for failure in failures)
        raise TreepruneError(
            f"{len(failures)} of the jobs failed: {names}. The first said: {failures[0].message}"
        )
