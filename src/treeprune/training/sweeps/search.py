"""Search with Optuna for the best validation score. A search that is killed goes on."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import optuna
from hydra.core.override_parser.types import ChoiceSweep, IntervalSweep, Override, RangeSweep
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState
from sqlalchemy import URL

from treeprune.errors import InputError
from treeprune.files.locations import fingerprint
from treeprune.keys import Count, Section, Seed, parse_section
from treeprune.runs.folder import is_finished, read_run
from treeprune.runs.identity import configuration
from treeprune.runs.results import selection_score
from treeprune.training.config.composing import Composer, parse_overrides
from treeprune.training.sweeps.jobs import plan, run_jobs
from treeprune.training.sweeps.launching import Job
from treeprune.training.sweeps.worker import Failure

log = logging.getLogger(__name__)
STUDY = "search.db"


class SearchKeys(Section):
    n_trials: Count
    n_jobs: Count
    random_trials: Count
    seed: Seed
    params: dict[str, Any] | None


def search(
    composer: Composer, overrides: Sequence[str], section: Mapping[str, Any]
) -> tuple[list[Job], list[Failure]]:
    """Run the trials that remain. Return the jobs of all trials, and those that failed now."""
    given = {key: value for key, value in section.items() if key != "_target_"}
    keys = parse_section(SearchKeys, given, "sweeper")
    declared = [f"{key}={value}" for key, value in (keys.params or {}).items() if value is not None]
    fixed, space = _split(parse_overrides([*declared, *overrides]))
    planned: dict[tuple[str, ...], Job] = {}

    def job_of(values: Mapping[str, Any]) -> Job:
        if (own := tuple(f"{key}={values[key]}" for key in space)) not in planned:
            varied = [key.lstrip("+") for key in space]
            (planned[own],) = plan(composer, [[*fixed, *own]], varied=varied)
        return planned[own]

    # Both ends of the space are checked before any work starts.
    corners = [job_of({key: _ends(own)[end] for key, own in space.items()}) for end in (0, -1)]
    study = _open_study(corners[0], space)
    # These were running when the search was killed. Their runs go on from their checkpoints.
    waiting = [(own.number, own.params) for own in study.get_trials(states=[TrialState.RUNNING])]
    failures = []
    while waiting or len(study.trials) < keys.n_trials:
        while len(waiting) < keys.n_jobs and (number := len(study.trials)) < keys.n_trials:
            # A sampler's state is not stored, so each trial gets one that its number alone sets.
            seed = (keys.seed * 100_003 + number) % 2**32
            study.sampler = optuna.samplers.TPESampler(
                seed=seed, n_startup_trials=keys.random_trials
            )
            trial = study.ask(space)
            waiting.append((trial.number, trial.params))
        jobs = {number: job_of(values) for number, values in waiting if len(values) == len(space)}
        failures += run_jobs(composer, fixed, list({j.folder: j for j in jobs.values()}.values()))
        for number, _ in waiting:
            if number in jobs and is_finished(jobs[number].folder):
                study.tell(number, score := selection_score(read_run(jobs[number].folder)))
                log.info("Trial %d of %d scores %.4g.", number + 1, keys.n_trials, score)
            else:
                study.tell(number, state=TrialState.FAIL)
        waiting = []
    complete = study.get_trials(states=[TrialState.COMPLETE])
    if complete:
        best = " ".join(f"{key}={value}" for key, value in study.best_params.items())
        log.info("The best on validation, at %.4g: %s", study.best_value, best)
    finished = {job.folder: job for job in (job_of(trial.params) for trial in complete)}
    return list(finished.values()), failures


def _open_study(corner: Job, space: Mapping[str, BaseDistribution]) -> optuna.Study:
    """Another space, or other fixed keys, make another study in the same file."""
    settings, path = corner.settings, Path(corner.folder.parent / STUDY)
    identity = [configuration(corner.run.config), settings.seed, settings.seeds, repr(space)]
    path.parent.mkdir(parents=True, exist_ok=True)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(
        study_name=f"{settings.corpus['name']}-{fingerprint(identity)[:8]}",
        storage=URL.create("sqlite", database=str(path)).render_as_string(),
        direction="maximize",
        load_if_exists=True,
    )


def _split(overrides: Sequence[Override]) -> tuple[list[str], dict[str, BaseDistribution]]:
    """Part the fixed overrides from the search space. Of two for one key, the later counts."""
    latest = {override.key_or_group: override for override in overrides}.values()
    fixed = [str(own.input_line) for own in latest if not own.is_sweep_override()]
    swept = sorted((own for own in latest if own.is_sweep_override()), key=Override.get_key_element)
    if not swept:
        raise InputError("The search has nothing to vary. Add KEY='interval(LOW,HIGH)' or KEY=A,B.")
    return fixed, {own.get_key_element(): _distribution(own) for own in swept}


def _distribution(override: Override) -> BaseDistribution:
    sweep: Any = override.value()
    try:
        if isinstance(sweep, IntervalSweep):
            # Hydra reads interval(1,9) as floats, unless it is written int(interval(1,9)).
            kind: Any = IntDistribution if isinstance(sweep.start, int) else FloatDistribution
            distribution: BaseDistribution = kind(sweep.start, sweep.end, log="log" in sweep.tags)
            return distribution
        if isinstance(sweep, ChoiceSweep | RangeSweep):
            return CategoricalDistribution(list(override.sweep_string_iterator()))
    except ValueError as error:
        raise InputError(f"{override.input_line} is impossible: {error}") from error
    raise InputError(f"A search cannot take {override.input_line}. List its values.")


def _ends(distribution: Any) -> Sequence[Any]:
    if isinstance(distribution, CategoricalDistribution):
        return list(distribution.choices)
    return distribution.low, distribution.high
