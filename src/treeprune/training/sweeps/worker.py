"""What a launcher's job runs. This module imports little, so a worker starts in its own way."""

import itertools
import logging
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle
from filelock import FileLock, Timeout
from omegaconf import DictConfig

from treeprune.errors import InputError, TreepruneError
from treeprune.files.process import collect_garbage_seldom, show_messages
from treeprune.registry import adopt_plugins, registered_plugins
from treeprune.runs.claim import write_config
from treeprune.runs.folder import CONFIG, is_finished, read_run, write_failure
from treeprune.runs.results import selection_score

if TYPE_CHECKING:
    from treeprune.training.config.settings import Settings

log = logging.getLogger(__name__)
SCRATCH = ".launcher"
"""The folder in a sweep's that holds the launcher's own files."""


@dataclass(frozen=True)
class Failure:
    folder: Path
    message: str


@dataclass(frozen=True)
class Worker:
    """Hydra's task function. A job that fails returns that, so that the others go on."""

    titles: Mapping[str, str] = field(default_factory=dict)
    """Each run's name in dashboards, by the name of its folder."""
    launched_by: tuple[str, int] = field(default_factory=lambda: _this_process())
    plugins: bytes = field(default_factory=lambda: cloudpickle.dumps(registered_plugins()))

    def __call__(self, config: DictConfig) -> Any:
        return self.train(self.settings(config))

    def settings(self, config: DictConfig) -> "Settings":
        if _this_process() != self.launched_by:
            show_messages()
            collect_garbage_seldom()
            adopt_plugins(cloudpickle.loads(self.plugins))
        from treeprune.training.config.composing import to_settings

        return to_settings(config)

    def train(self, settings: "Settings") -> Failure | None:
        from treeprune.training.run import plan_run, train_run

        folder = settings.folder
        try:
            with free_slot(folder.parent) as slot:
                train_run(plan_run(settings, title=self.titles.get(folder.name), gpu_slot=slot))
        except TreepruneError as error:
            return record_failure(folder, settings.model_dump(), str(error))
        except Exception as error:
            log.exception("An unexpected error:")
            return record_failure(folder, settings.model_dump(), f"{type(error).__name__}: {error}")
        log.info("Finished %s.", folder.name)
        return None


class ScoringWorker(Worker):
    """The task function for any Hydra sweeper, which gets each run's selection metric."""

    def __call__(self, config: DictConfig) -> float:
        settings = in_sweep_folder(self.settings(config))
        if failure := self.train(settings):
            raise TreepruneError(f"{failure.folder.name} failed: {failure.message}")
        return selection_score(read_run(settings.folder))


def sweep_folder(output_dir: object) -> Path:
    folder = Path(str(output_dir or "runs")).expanduser().resolve()
    if (folder / CONFIG).exists():
        raise InputError(f"{folder} holds a single run. Choose another output_dir for a sweep.")
    return folder


def in_sweep_folder(settings: "Settings", sweep: Path | None = None) -> "Settings":
    folder = sweep_folder(sweep or settings.output_dir) / settings.run_name
    return settings.model_copy(update={"output_dir": str(folder)})


@contextmanager
def free_slot(sweep: Path) -> Iterator[int]:
    """Hold the lowest number that no running job of the sweep holds on this machine."""
    for slot in itertools.count():
        try:
            path = sweep / SCRATCH / "slots" / f"{socket.gethostname()}-{slot}.lock"
            lock = FileLock(path).acquire(blocking=False)
        except Timeout:
            continue
        with lock:
            yield slot
        return


def record_failure(folder: Path, config: Mapping[str, Any], message: str) -> Failure:
    log.warning("%s failed: %s", folder.name, message)
    # The disk may be what failed; the launcher's caller still hears of it.
    with suppress(TreepruneError):
        if not (folder / CONFIG).exists():
            write_config(folder, config)
        if not is_finished(folder):
            write_failure(folder, message)
    return Failure(folder, message)


def _this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()
