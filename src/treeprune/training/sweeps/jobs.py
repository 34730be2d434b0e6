"""Run jobs through Hydra's launchers. One that fails doesn't end the others."""

import copy
import logging
import os
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from joblib import cpu_count
from omegaconf import DictConfig
from submitit.core.utils import UncompletedJobError

from treeprune.errors import InputError, TreepruneError
from treeprune.files.messages import show_messages
from treeprune.registry import PluginList, adopt_plugins, registered_plugins
from treeprune.runs.claim import check_inputs, write_config
from treeprune.runs.folder import CONFIG, FAILURE, is_finished, read_failure, write_failure
from treeprune.training.config.composing import Composer, quoted, to_settings
from treeprune.training.config.settings import Settings
from treeprune.training.corpora import load_any
from treeprune.training.lightning.loggers import log_summaries
from treeprune.training.run import PlannedRun, plan_run, train_run

log = logging.getLogger(__name__)
# One small model leaves most of a GPU idle, so several configurations share it.
JOBS_A_GPU = 4


@dataclass(frozen=True)
class Job:
    overrides: list[str]
    settings: Settings
    run: PlannedRun

    @property
    def folder(self) -> Path:
        return self.run.folder


@dataclass(frozen=True)
class Failure:
    folder: Path
    message: str


def plan(composer: Composer, grid: Sequence[Sequence[str]], sweep: Path | None = None) -> list[Job]:
    """Give each job a folder in the sweep's, and check them all before any starts."""
    jobs: dict[Path, Job] = {}
    for overrides in grid:
        settings = composer.settings(overrides)
        parent = (sweep or Path(settings.output_dir or "runs")).resolve()
        if (parent / CONFIG).exists():
            raise InputError(f"{parent} holds a single run. Choose another output_dir for a sweep.")
        folder = parent / settings.run_name
        settings = settings.model_copy(update={"output_dir": str(folder)})
        job = Job([*overrides, f"output_dir={quoted(folder)}"], settings, plan_run(settings))
        if jobs.setdefault(folder, job).settings != settings:
            raise InputError(
                "Two jobs differ only in how they run or log, so they would share a folder. "
                "Run them as separate commands, each with its own output_dir."
            )
    return list(jobs.values())


def launch(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> list[Failure]:
    """Run the jobs that are not finished, with the launcher that the overrides choose."""
    scratch = f"hydra.sweep.dir={quoted(jobs[0].folder.parent / '.launcher')}"
    config = composer.compose([*overrides, scratch], RunMode.MULTIRUN)
    if not config.hydra.sweeper._target_.endswith("BasicSweeper"):
        raise InputError("Sweeps are grids: only Hydra's basic sweeper is supported.")
    # Reading each corpus here finds bad data before any job starts, and fills the cache once.
    read = cache(load_any)
    for job in jobs:
        check_inputs(job.folder, job.run.config, job.run.family.read(read))
    waiting = [job for job in jobs if not is_finished(job.folder)]
    if len(waiting) < len(jobs):
        log.info("%d of %d runs are finished already.", len(jobs) - len(waiting), len(jobs))
    failures = _launch_until_settled(composer, config, waiting)
    log_summaries([job.run.fitter.logger_choice for job in jobs if is_finished(job.folder)])
    return failures


def _launch_until_settled(
    composer: Composer, config: DictConfig, jobs: Sequence[Job]
) -> list[Failure]:
    """A job that is killed, say for its memory, takes the launcher down. Go on with the rest."""
    for job in jobs:
        (job.folder / FAILURE).unlink(missing_ok=True)
    failures, rounds = [], [list(jobs)] if jobs else []
    while rounds:
        together = rounds.pop(0)
        try:
            failures += _launch_once(composer, config, together)
        except (BrokenExecutor, UncompletedJobError) as error:
            for job in together:
                folder = job.folder
                if message := read_failure(folder):
                    failures.append(Failure(folder, message))
                elif not is_finished(folder) and len(together) > 1:
                    rounds.append([job])
                elif not is_finished(folder):
                    cause = str(error).strip().splitlines()[0]
                    failures.append(
                        _fail(job.folder, job.run.config, f"Its process ended early. {cause}")
                    )
    return failures


def _launch_once(composer: Composer, config: DictConfig, jobs: Sequence[Job]) -> list[Failure]:
    config = copy.deepcopy(config)
    if config.hydra.launcher.get("n_jobs") == -1:
        hardware = jobs[0].run.fitter.hardware
        places = JOBS_A_GPU * torch.cuda.device_count() if hardware.uses_gpu() else cpu_count()
        # joblib shares the cores out among its workers, so start no more of them than have work.
        fitting = max(1, min(places, cpu_count()) // hardware.world_size())
        config.hydra.launcher.n_jobs = min(len(jobs), fitting)
    context = HydraContext(composer.hydra.config_loader, Callbacks(config))
    task = partial(_run_job, launched_by=os.getpid(), plugins=registered_plugins())
    launcher = Plugins.instance().instantiate_launcher(context, task, config)
    try:
        with warnings.catch_warnings():
            # joblib replaces a worker that has grown between two jobs, and nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            returns = launcher.launch([job.overrides for job in jobs], initial_job_idx=0)
    except RuntimeError as error:
        if isinstance(error, BrokenExecutor | UncompletedJobError):
            raise
        raise TreepruneError(
            f"The launcher failed: {' '.join(str(error).split())[:300]}"
        ) from error
    return [failure for result in returns if (failure := result.return_value)]


def raise_failures(failures: Sequence[Failure]) -> None:
    if failures:
        names = ", ".join(failure.folder.name for failure in failures)
        raise TreepruneError(
            f"{len(failures)} of the jobs failed: {names}. The first said: {failures[0].message}"
        )


def _run_job(config: DictConfig, *, launched_by: int, plugins: PluginList) -> Failure | None:
    if os.getpid() != launched_by:
        show_messages()
    adopt_plugins(plugins)
    settings = to_settings(config)
    failed = partial(_fail, settings.folder, settings.model_dump())
    try:
        run = plan_run(settings)
        if run.fitter.hardware.uses_gpu():
            torch.cuda.set_device(HydraConfig.get().job.num % torch.cuda.device_count())
        train_run(run)
    except TreepruneError as error:
        return failed(str(error))
    except Exception as error:
        log.exception("An unexpected error:")
        return failed(f"{type(error).__name__}: {error}")
    log.info("Finished %s.", settings.folder.name)
    return None


def _fail(folder: Path, config: Mapping[str, Any], message: str) -> Failure:
    log.warning("%s failed: %s", folder.name, message)
    # The disk may be what failed; the launcher's caller still hears of it.
    with suppress(TreepruneError):
        if not (folder / CONFIG).exists():
            write_config(folder, config)
        if not is_finished(folder):
            write_failure(folder, message)
    return Failure(folder, message)
