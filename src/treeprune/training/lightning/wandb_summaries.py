"""The W&B runs that sum up: one for a configuration, and one for a sweep's report."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from statistics import fmean
from typing import Any

from treeprune.files.locations import fingerprint
from treeprune.files.writing import write_text
from treeprune.runs.folder import HELD_OUT_SPLITS, read_run, seed_folder
from treeprune.runs.groups import Group, pool
from treeprune.training.lightning.wandb_runs import AgentRun, WandbGroup, opened_run

log = logging.getLogger(__name__)
SAMPLES = 20


def log_summaries(
    places: Sequence[WandbGroup], *, sweep: Path | None = None, agent: AgentRun | None = None
) -> None:
    """Sum up a command's finished runs. What is logged already is not logged again."""
    by_folder = {place.folder: place for place in places}
    for group in pool(map(read_run, by_folder)):
        _log_group(by_folder[group.runs[0].path], group, agent)
    folders = list(by_folder)
    if sweep and any((folder / "wandb").exists() for folder in folders):
        place = replace(places[0], folder=sweep / "report", name=sweep.name, title=sweep.name)
        _log_report(replace(place, config={}), folders)
        folders.append(place.folder)
    _explain_sync(folders)


def _log_group(place: WandbGroup, group: Group, agent: AgentRun | None) -> None:
    """Log the mean curves, the means and deviations, samples and the best model."""
    import wandb

    seeds = [result.seed for result in group.seeds]
    covered = seeds if len(group.folds) == 1 else [seeds, list(group.folds)]
    logged = place.folder / "wandb" / f"summary-{fingerprint(covered)[:8]}.logged"
    # An agent waits for its run's scores, even if they were known before.
    if not agent and (logged.exists() or not logged.parent.exists()):
        return
    run_of_best, best = group.best()
    with opened_run(place, "summary", job_type="summary", agent=agent, seeds=len(seeds)) as run:
        histories = [result.history for result in group.seeds if result.history]
        for number in range(max(map(len, histories), default=0)):
            # A seed that has stopped counts with its last values.
            rows = [own[min(number, len(own) - 1)] for own in histories]
            means = {key: fmean(own[key] for own in rows) for key in rows[0]}
            run.log(means | {"epoch": max(own["epoch"] for own in rows)})
        columns: list[str | int] = ["id", "source", "compression", "reference"]
        run.log({"samples": wandb.Table(columns, [list(row) for row in group.samples(SAMPLES)])})
        scores: dict[str, Any] = {"best_seed": best.seed}
        for split in HELD_OUT_SPLITS:
            for metric, spread in group.spread(split).items():
                key = f"{split}/{metric}"
                scores |= {key: spread["mean"]} | {f"{key}_{k}": v for k, v in spread.items()}
        run.summary.update(scores)
        model = wandb.Artifact(place.name, type="model", metadata={"seed": best.seed})
        model.add_dir(str(seed_folder(run_of_best.path, best.seed) / "model"))
        run.log_artifact(model)
    write_text(logged, "")


def _log_report(place: WandbGroup, folders: Sequence[Path]) -> None:
    import wandb
    from PIL import Image

    from treeprune.reports.formats import plain_rows
    from treeprune.reports.report import report_contents

    names = sorted(folder.name for folder in folders)
    logged = place.folder / "wandb" / f"report-{fingerprint(names)[:8]}.logged"
    if logged.exists():
        return
    report = report_contents(folders)
    with opened_run(place, "report", job_type="report") as run:
        contents: dict[str, Any] = {}
        for table in report.tables:
            columns, rows = plain_rows(table)
            contents[f"tables/{table.name}"] = wandb.Table(
                list(columns), rows, allow_mixed_types=True
            )
        for name, picture in report.pictures.items():
            if name.endswith(".png"):
                contents[f"plots/{Path(name).stem}"] = wandb.Image(Image.open(BytesIO(picture)))
        run.log(contents)
    write_text(logged, "")


def _explain_sync(folders: Sequence[Path]) -> None:
    offline = [folder for folder in folders if any(folder.glob("wandb/offline-run-*"))]
    places = [shlex.quote(str(folder)) for folder in offline]
    if len(offline) > 1:
        places = [shlex.quote(str(parent)) + "/*" for parent in sorted({f.parent for f in offline})]
    if places:
        runs = " ".join(f"{place}/wandb/offline-run-*" for place in places)
        log.info("W&B logged offline. To upload, run `wandb login`, then:\n  wandb sync %s", runs)
