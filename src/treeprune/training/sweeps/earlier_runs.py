"""Recipes that start from one another: train the earlier one first if it is missing."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from treeprune.errors import InputError
from treeprune.runs.folder import is_finished
from treeprune.training.config.composing import Composer, quoted
from treeprune.training.config.settings import Settings

log = logging.getLogger(__name__)
_PASSED_ON = (
    "logger",
    "+logger",
    "++logger",
    "trainer=",
    "trainer.accelerator=",
    "trainer.devices=",
    "trainer.num_nodes=",
)


def missing_runs(
    composer: Composer, settings: Settings, overrides: Sequence[str]
) -> Iterator[tuple[list[str], Settings]]:
    """Yield each one's overrides and settings, earliest first.

    A start_from folder that is named after an experiment stands for it.
    """
    if is_finished(settings.folder):
        return
    experiments = composer.hydra.config_loader.get_group_options("experiment")
    passed_on = [override for override in overrides if override.startswith(_PASSED_ON)]
    chain: list[tuple[list[str], Settings]] = []
    while (folder := Path(settings.start_from or "")).is_absolute() and folder.name in experiments:
        if is_finished(folder):
            break
        if any(later.folder == folder for _, later in chain):
            raise InputError(f"{folder.name} starts from itself. Change its start_from.")
        own = [f"experiment={folder.name}", f"output_dir={quoted(folder)}", *passed_on]
        chain.append((own, settings := composer.settings(own)))
    for own, earlier in reversed(chain):
        log.info("First comes experiment=%s, whose weights are needed.", earlier.folder.name)
        yield own, earlier
