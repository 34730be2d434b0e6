"""The protocol of Bacciu and Bruno (2018, IV): select on validation, then test ten seeds."""

import logging
from collections.abc import Sequence
from pathlib import Path

from treeprune.errors import InputError
from treeprune.runs.folder import read_run
from treeprune.runs.groups import pool, select
from treeprune.training.config.composing import Composer, parse_overrides
from treeprune.training.sweeps.jobs import plan, raise_failures, run_jobs, summarise
from treeprune.training.sweeps.launching import Job

log = logging.getLogger(__name__)

PAPER_CORPORA = [["corpus=clwritten"], ["corpus=clspoken", "annotator=1,2,3"]]
CANDIDATES = ["head=binary,vectorial", "memory_size=200,250,300,350,400"]
BASELINES = ["lstm", "bilstm"]
DEFAULTS = ["output_dir=runs/reproduce", "parser=packaged", "seeds=10"]


def reproduce(overrides: Sequence[str]) -> Path:
    """Run what is not yet finished, and return the folder that holds it all."""
    keys = {override.key_or_group for override in parse_overrides(overrides)}
    for key in keys & {"model", "experiment"}:
        raise InputError(f"reproduce chooses the {key} itself. Use `treeprune train {key}=…`.")
    if "hydra/launcher" not in keys:
        overrides = ["hydra/launcher=local", *overrides]
    overrides = [*DEFAULTS, *overrides]
    corpora = [[]] if "corpus" in keys else PAPER_CORPORA
    composer = Composer()
    grid = [job for c in corpora for job in composer.expand([*c, *CANDIDATES, *overrides])]
    folder = composer.settings(grid[0]).folder

    candidates = plan(composer, [[*job, "seeds=1"] for job in grid], folder / "selection")
    log.info("Selecting among %d configurations, with one seed each.", len(candidates))
    _run_stage(composer, overrides, candidates)

    seeds = [override for override in overrides if override.startswith("seeds=")][-1]
    winners = _best_binary(candidates)
    smallest = f"memory_size={min(job.settings.memory_size for job in candidates)}"
    variants = [[], *([f"model={model}", smallest] for model in BASELINES)]
    grid = [[*job.overrides, *variant, seeds] for variant in variants for job in winners]
    if grid:
        log.info("Training the selected models and the sequence baselines.")
        _run_stage(composer, overrides, plan(composer, grid, folder / "final"))
    return folder


def _run_stage(composer: Composer, overrides: Sequence[str], jobs: Sequence[Job]) -> None:
    failures = run_jobs(composer, overrides, jobs)
    summarise(jobs)
    raise_failures(failures)


def _best_binary(candidates: Sequence[Job]) -> list[Job]:
    jobs = {job.folder: job for job in candidates if job.settings.head["name"] == "binary"}
    runs = [read_run(folder) for folder in jobs]
    titles = dict.fromkeys(run.corpus.title for run in runs)
    best = [select(pool(run for run in runs if run.corpus.title == title)) for title in titles]
    return [jobs[group.runs[0].path] for group in best]
