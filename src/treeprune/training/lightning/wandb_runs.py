"""Runs in Weights & Biases. Without a login they are offline, and nothing ever prompts."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from treeprune.errors import InputError, TreepruneError
from treeprune.files.environment import changed_environment

log = logging.getLogger(__name__)
_IN_SWEEP = "TREEPRUNE_WANDB_SWEEP"
"""Tells the processes of a run that an agent started it, once W&B's own variable is hidden."""


@dataclass(frozen=True)
class WandbGroup:
    """The W&B runs of one run folder are logged to this place."""

    folder: Path
    name: str
    """The group's name in W&B, which all seeds of a configuration share."""
    title: str
    config: Mapping[str, Any]
    project: str
    entity: str | None
    mode: str


def _mode(wanted: str) -> Literal["online", "offline", "disabled"]:
    import wandb

    if wanted == "offline":
        return "offline"
    own = wandb.setup(wandb.Settings(silent=True)).settings
    if wanted == "auto" and own.mode in ("offline", "dryrun", "disabled"):
        return "disabled" if own.mode == "disabled" else "offline"
    if own.api_key or wandb.login(prompt=False, verify=False):
        return "online"
    if wanted == "online":
        raise InputError("logger.mode=online needs a login: run `wandb login` first.")
    return "offline"


@dataclass(frozen=True)
class AgentRun:
    """The run that a W&B agent, or whoever else set WANDB_RUN_ID, expects of this command."""

    id: str
    sweep_id: str | None


@contextmanager
def apart_from_agent() -> Iterator[AgentRun | None]:
    """Yield an agent's run, if there is one, and hide it: in a sweep, W&B gives all runs its id."""
    run_id, sweep_id = os.environ.get("WANDB_RUN_ID"), os.environ.get("WANDB_SWEEP_ID")
    if not run_id:
        yield None
        return
    import wandb

    with changed_environment(WANDB_RUN_ID=None, WANDB_SWEEP_ID=None, **{_IN_SWEEP: sweep_id}):
        # A program may have set W&B up, from these variables, before it called us.
        settings = wandb.setup(wandb.Settings(silent=True)).settings
        before = settings.run_id, settings.sweep_id
        settings.run_id = settings.sweep_id = None
        try:
            yield AgentRun(run_id, sweep_id)
        finally:
            settings.run_id, settings.sweep_id = before


@contextmanager
def opened_run(
    place: WandbGroup, role: str, *, job_type: str, agent: AgentRun | None = None, **config: Any
) -> Iterator[Any]:
    """Open a run that is named after the place's title and its `role`, such as seed3."""
    import wandb

    mode = _mode(place.mode)
    # Artifacts wait in this folder for `wandb sync`, and by default it is in the home folder.
    with changed_environment(WANDB_DATA_DIR=str(place.folder.resolve() / "wandb")):
        if agent and wandb.run and wandb.run.id == agent.id:
            yield wandb.run  # The caller opened it, and will finish it.
            return
        run = _start(place, f"{place.title}-{role}", job_type, mode, agent, config)
        if mode == "online":
            log.info("W&B: %s", run.url)
        exit_code = 1
        try:
            yield run
            exit_code = 0
        finally:
            run.finish(exit_code=exit_code)


def _start(
    place: WandbGroup,
    name: str,
    job_type: str,
    mode: Literal["online", "offline", "disabled"],
    agent: AgentRun | None,
    config: Mapping[str, Any],
) -> Any:
    import wandb

    settings = wandb.Settings(
        silent=True,
        console="off",
        x_disable_stats=job_type != "train",
        x_disable_meta=True,
        sweep_id=agent.sweep_id if agent else None,
    )
    # An agent names its sweep's project, and the seeds' runs belong beside its own.
    is_swept = _IN_SWEEP in os.environ
    place.folder.mkdir(parents=True, exist_ok=True)
    try:
        return wandb.init(
            project=(is_swept and os.environ.get("WANDB_PROJECT")) or place.project,
            entity=(is_swept and os.environ.get("WANDB_ENTITY")) or place.entity,
            group=place.name,
            name=name,
            job_type=job_type,
            config={**place.config, **config},
            dir=place.folder.resolve(),
            mode=mode,
            # Its own id and handle, or an open run would merge seeds and jobs.
            id=agent.id if agent else os.urandom(6).hex(),
            reinit="create_new",
            settings=settings,
        )
    except wandb.Error as error:
        raise TreepruneError(
            f"W&B could not start a run ({str(error).splitlines()[0]}). Try logger.mode=offline."
        ) from error
