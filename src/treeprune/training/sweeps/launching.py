"""Hand jobs to one of Hydra's launchers. One that fails or is killed doesn't end the others."""

import copy
import traceback
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import submitit
import torch
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from joblib import cpu_count
from omegaconf import DictConfig
from submitit.core.utils import UncompletedJobError

from treeprune.errors import TreepruneError
from treeprune.files.environment import changed_environment
from treeprune.runs.folder import FAILURE, is_finished, read_failure
from treeprune.training.config.composing import Composer, parse_overrides, quoted
from treeprune.training.config.settings import Settings
from treeprune.training.lightning.processes import Hardware
from treeprune.training.run import PlannedRun
from treeprune.training.sweeps.worker import SCRATCH, Failure, Worker, record_failure

# One small model leaves most of a GPU idle, so several configurations share it.
JOBS_A_GPU = 4


@dataclass(frozen=True)
class Job:
    overrides: list[str]
    settings: Settings
    run: PlannedRun
    title: str | None = None

    @property
    def folder(self) -> Path:
        return self.run.folder


def launch(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> list[Failure]:
    """A job that is killed, say for its memory, takes the launcher down. Go on with the rest."""
    if not jobs:
        return []
    scratch = f"hydra.sweep.dir={quoted(jobs[0].folder.parent / SCRATCH)}"
    config = composer.compose([*overrides, scratch], RunMode.MULTIRUN)
    for job in jobs:
        (job.folder / FAILURE).unlink(missing_ok=True)
    failures, rounds = [], [list(jobs)]
    while rounds:
        together = rounds.pop(0)
        try:
            failures += _launch_once(composer, config, together)
        except (BrokenExecutor, UncompletedJobError) as error:
            _wait_for_siblings(error)
            for job in [job for job in together if not is_finished(job.folder)]:
                if message := read_failure(job.folder):
                    failures.append(Failure(job.folder, message))
                elif len(together) > 1:
                    rounds.append([job])
                else:
                    message = f"Its process ended early. {str(error).strip().splitlines()[0]}"
                    failures.append(record_failure(job.folder, job.run.config, message))
    return failures


def jobs_side_by_side(hardware: Hardware) -> int:
    """Return how many jobs fit on this machine. One that needs several GPUs shares none."""
    processes, gpus = hardware.world_size(), torch.cuda.device_count()
    by_cores = cpu_count() // processes
    by_gpus = JOBS_A_GPU * gpus if processes == 1 else gpus // processes
    return max(1, min(by_cores, by_gpus) if hardware.uses_gpu() else by_cores)


@contextmanager
def launching() -> Iterator[None]:
    # This names a socket of W&B's on this machine, which a job elsewhere could not reach.
    with changed_environment(WANDB_SERVICE=None), warnings.catch_warnings():
        # joblib replaces a worker that has grown between two jobs, and nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        yield


def _launch_once(composer: Composer, config: DictConfig, jobs: Sequence[Job]) -> list[Failure]:
    config = copy.deepcopy(config)
    if config.hydra.launcher.get("n_jobs") == -1:
        # joblib shares the cores out among its workers, so start no more of them than have work.
        fitting = jobs_side_by_side(jobs[0].run.fitter.hardware)
        config.hydra.launcher.n_jobs = min(len(jobs), fitting)
    context = HydraContext(composer.hydra.config_loader, Callbacks(config))
    worker = Worker({job.folder.name: job.title for job in jobs if job.title})
    launcher = Plugins.instance().instantiate_launcher(context, worker, config)
    try:
        with launching():
            returns = launcher.launch([_of_the_task(job) for job in jobs], initial_job_idx=0)
    except RuntimeError as error:
        if isinstance(error, BrokenExecutor | UncompletedJobError):
            raise
        cause = " ".join(str(error).split())[:300]
        raise TreepruneError(f"The launcher failed: {cause}") from error
    return [failure for result in returns if (failure := result.return_value)]


def _of_the_task(job: Job) -> list[str]:
    """Hydra adds the command's overrides of its own keys itself, and refuses one added twice."""
    parsed = zip(job.overrides, parse_overrides(job.overrides), strict=True)
    return [line for line, override in parsed if not override.is_hydra_override()]


def _wait_for_siblings(error: Exception) -> None:
    """Hydra's submitit launcher raises at the first dead job, while the rest still run or queue.

    It hands out none of its jobs, so they are taken from the frame that the error left.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            for job in value if isinstance(value, list) else ():
                if isinstance(job, submitit.Job):
                    job.wait()
