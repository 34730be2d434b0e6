"""Runs in Weights & Biases. Without a login they are offline, and nothing ever prompts."""

import logging
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from treeprune.errors import InputError, TreepruneError
from treeprune.files.locations import fingerprint
from treeprune.files.writing import write_text
from treeprune.runs.folder import HELD_OUT_SPLITS, seed_folder
from treeprune.runs.groups import Group

log = logging.getLogger(__name__)
SAMPLES = 20


@dataclass(frozen=True)
class WandbGroup:
    """The W&B runs of one run folder are logged to this place."""

    folder: Path
    name: str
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


@contextmanager
def opened_run(place: WandbGroup, *, name: str, job_type: str, **config: Any) -> Iterator[Any]:
    import wandb

    mode = _mode(place.mode)
    try:
        run = wandb.init(
            project=place.project,
            entity=place.entity,
            group=place.name,
            name=f"{place.name}-{name}",
            job_type=job_type,
            config={**place.config, **config},
            dir=place.folder,
            mode=mode,
            # Its own id and handle, or WANDB_RUN_ID or an open run would merge seeds and jobs.
            id=os.urandom(6).hex(),
            reinit="create_new",
            settings=wandb.Settings(
                silent=True, console="off", x_disable_stats=True, x_disable_meta=True
            ),
        )
    except wandb.Error as error:
        raise TreepruneError(
            f"W&B could not start a run ({str(error).splitlines()[0]}). Try logger.mode=offline."
        ) from error
    if mode == "online":
        log.info("W&B: %s", run.url)
    exit_code = 1
    try:
        yield run
        exit_code = 0
    finally:
        run.finish(exit_code=exit_code)


def log_summary(place: WandbGroup, group: Group) -> None:
    """Log means, deviations, samples and the best model, unless these seeds have theirs already."""
    import wandb

    seeds = [result.seed for result in group.seeds]
    logged = place.folder / "wandb" / f"summary-{fingerprint(seeds)[:8]}.logged"
    if logged.exists() or not logged.parent.exists():
        return
    run_of_best, best = group.best()
    with opened_run(place, name="summary", job_type="summary", seeds=len(seeds)) as run:
        columns: list[str | int] = ["id", "source", "compression", "reference"]
        run.log({"samples": wandb.Table(columns, [list(row) for row in group.samples(SAMPLES)])})
        run.summary.update(
            {
                f"{split}/{metric}_{statistic}": value
                for split in HELD_OUT_SPLITS
                for metric, spread in group.spread(split).items()
                for statistic, value in spread.items()
            }
            | {"best_seed": best.seed}
        )
        model = wandb.Artifact(place.name, type="model", metadata={"seed": best.seed})
        model.add_dir(str(seed_folder(run_of_best.path, best.seed) / "model"))
        run.log_artifact(model)
    write_text(logged, "")


def explain_sync(folders: Sequence[Path]) -> None:
    offline = [folder for folder in folders if any(folder.glob("wandb/offline-run-*"))]
    parents = {folder.parent for folder in offline}
    places = [shlex.quote(str(folder)) for folder in offline]
    if len(offline) > 1:
        places = [shlex.quote(str(parent)) + "/*" for parent in sorted(parents)]
    if places:
        runs = " ".join(f"{place}/wandb/offline-run-*" for place in places)
        log.info("W&B logged offline. To upload, run `wandb login`, then:\n  wandb sync %s", runs)
