"""Run `train -m`: as a grid, as our Optuna search, or under any other of Hydra's sweepers."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.types import RunMode
from omegaconf import OmegaConf

from treeprune.runs.discovery import find_run_folders
from treeprune.runs.folder import is_finished
from treeprune.training.config.composing import QUIET_HYDRA, Composer, parse_overrides, quoted
from treeprune.training.sweeps.jobs import plan, run_earlier_jobs, run_jobs, summarise
from treeprune.training.sweeps.launching import launching
from treeprune.training.sweeps.worker import SCRATCH, Failure, ScoringWorker, sweep_folder

log = logging.getLogger(__name__)
_OUR_SEARCH = "treeprune.training.sweeps.search.search"


def sweep(composer: Composer, overrides: Sequence[str]) -> tuple[list[Path], list[Failure]]:
    """Return the folders of the finished runs, and the failures."""
    config = composer.compose(overrides, RunMode.MULTIRUN)
    section: Any = OmegaConf.to_container(config.hydra.sweeper, resolve=False)
    if section["_target_"].endswith(".BasicSweeper"):
        jobs = plan(composer, composer.expand(overrides, section.get("params")))
        failures = run_jobs(composer, overrides, jobs)
    elif section["_target_"] == _OUR_SEARCH:
        from treeprune.training.sweeps.search import search

        jobs, failures = search(composer, overrides, section)
    else:
        return _under_another_sweeper(composer, overrides, sweep_folder(config.output_dir)), []
    summarise(jobs)
    failed = {failure.folder for failure in failures}
    return [job.folder for job in jobs if job.folder not in failed], failures


def _under_another_sweeper(
    composer: Composer, overrides: Sequence[str], folder: Path
) -> list[Path]:
    """The sweeper chooses the jobs, so every run in the sweep's folder counts as its result."""
    fixed = [
        str(own.input_line) for own in parse_overrides(overrides) if not own.is_sweep_override()
    ]
    run_earlier_jobs(composer, fixed, plan(composer, [fixed]))
    scratch = f"hydra.sweep.dir={quoted(folder / SCRATCH)}"
    with launching():
        everything = [*QUIET_HYDRA, *overrides, scratch]
        composer.hydra.multirun(composer.name, ScoringWorker(), everything, False)
    log.info("The sweeper's own files are in %s.", folder / SCRATCH)
    return [path for path in find_run_folders(folder) if is_finished(path)]
