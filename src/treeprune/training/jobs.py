"""Run jobs through Hydra's launchers. One that fails doesn't end the others."""

import logging
import multiprocessing
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from joblib import cpu_count
from omegaconf import DictConfig

from treeprune.files.errors import InputError, TreepruneError
from treeprune.files.messages import show_messages
from treeprune.runs.folder import CONFIG, is_finished, write_failure
from treeprune.training.claim import write_config
from treeprune.training.composing import Composer, quoted, to_settings
from treeprune.training.run import check_run, read_corpus, train_run
from treeprune.training.settings import Settings
from treeprune.training.tracking import TRACKERS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    overrides: list[str]
    settings: Settings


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
        check_run(settings)
        job = Job([*overrides, f"output_dir={quoted(folder)}"], settings)
        if jobs.setdefault(folder, job).settings != settings:
            raise InputError(
                "Two jobs differ only in how they run or log, so they would share a folder. "
                "Run them as separate commands, each with its own output_dir."
            )
    return list(jobs.values())


def launch(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> list[Failure]:
    """Run jobs with the launcher that the command's overrides choose."""
    # Reading each corpus here finds bad data before any job starts, and fills the cache once.
    for settings in {
        (job.settings.source(), job.settings.annotator, job.settings.parser): job.settings
        for job in jobs
    }.values():
        read_corpus(settings)
    scratch = f"hydra.sweep.dir={quoted(jobs[0].settings.folder.parent / '.launcher')}"
    config = composer.compose([*overrides, scratch], RunMode.MULTIRUN)
    if config.hydra.launcher.get("n_jobs") == -1:
        # joblib shares the cores out among its workers, so start no more of them than have work.
        config.hydra.launcher.n_jobs = min(len(jobs), cpu_count())
    context = HydraContext(composer.hydra.config_loader, Callbacks(config))
    launcher = Plugins.instance().instantiate_launcher(context, _run_job, config)
    returns = launcher.launch([job.overrides for job in jobs], initial_job_idx=0)
    summarise([job.settings for job in jobs])
    return [failure for result in returns if (failure := result.return_value)]


def summarise(runs: Sequence[Settings]) -> None:
    finished = [settings for settings in runs if is_finished(settings.folder)]
    for name in {settings.logger.name for settings in finished}:
        TRACKERS[name].summarise([run for run in finished if run.logger.name == name])


def raise_failures(failures: Sequence[Failure]) -> None:
    if failures:
        names = ", ".join(failure.folder.name for failure in failures)
        raise TreepruneError(
            f"{len(failures)} of the jobs failed: {names}. The first said: {failures[0].message}"
        )


def _run_job(config: DictConfig) -> Failure | None:
    if multiprocessing.parent_process():
        show_messages()
    settings = to_settings(config)
    try:
        train_run(settings)
    except Exception as error:
        ours = isinstance(error, TreepruneError)
        message = str(error) if ours else f"{type(error).__name__}: {error}"
        log.warning("%s failed: %s", settings.folder.name, message, exc_info=not ours)
        # The disk may be what failed; the launcher's caller still hears of it.
        with suppress(TreepruneError):
            if not (settings.folder / CONFIG).exists():
                write_config(settings)
            if not is_finished(settings.folder):
                write_failure(settings.folder, message)
        return Failure(settings.folder, message)
    log.info("Finished %s.", settings.folder.name)
    return None
