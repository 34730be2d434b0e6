"""`treeprune train`: Hydra's command line, run as one job or as a sweep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hydra._internal.utils import get_args_parser
from hydra.types import RunMode

from treeprune.errors import InputError
from treeprune.runs.folder import SCORES
from treeprune.training.config.composing import Composer, resolved
from treeprune.training.config.settings import own_section, parse_settings
from treeprune.training.sweeps.earlier_runs import missing_runs

if TYPE_CHECKING:
    from treeprune.training.sweeps.jobs import Failure

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    folders: Sequence[Path] = ()
    failures: Sequence["Failure"] = ()
    parser_scores: Path | None = None


def run_command(arguments: Sequence[str]) -> Outcome:
    parser = get_args_parser()
    parser.prog = "treeprune train"
    flags, unknown = parser.parse_known_intermixed_args(arguments)
    if unknown or flags.shell_completion or flags.experimental_rerun:
        option = unknown[0] if unknown else "--shell-completion or --experimental-rerun"
        raise InputError(f"train has no option {option}. Write settings as KEY=VALUE; see --help.")
    composer = Composer(folder=flags.config_path, name=flags.config_name, extra=flags.config_dir)
    hydra, name, overrides = composer.hydra, composer.name, flags.overrides
    mode = composer.compose(overrides, RunMode.MULTIRUN).hydra.mode
    with composer.explaining():
        if flags.help:
            hydra.app_help(name, parser, flags)
        elif flags.hydra_help:
            hydra.hydra_help(name, parser, flags)
        elif flags.cfg:
            hydra.show_cfg(name, overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            hydra.show_info(flags.info, name, overrides)
        elif flags.multirun or mode == RunMode.MULTIRUN:
            return _sweep(composer, overrides)
        else:
            return _single(composer, overrides)
    return Outcome()


def _single(composer: Composer, overrides: Sequence[str]) -> Outcome:
    config = resolved(composer.compose(overrides))
    # PyTorch is imported only as it is needed, so that help and most mistakes are answered at once.
    if family := own_section(config):
        from treeprune.training.run import plan_own_section, train_run

        train_run(run := plan_own_section(family, config))
        return Outcome(parser_scores=run.folder / SCORES)
    settings = parse_settings(config)
    from treeprune.training.lightning.loggers import log_summaries
    from treeprune.training.run import plan_run, train_run

    run = plan_run(settings)
    for earlier in missing_runs(composer, settings, overrides):
        train_run(plan_run(earlier))
    train_run(run)
    if not run.fitter.hardware.is_leader():
        return Outcome()
    log_summaries([run.fitter.logger_choice])
    log.info("The run is in %s.", run.folder)
    return Outcome([run.folder])


def _sweep(composer: Composer, overrides: Sequence[str]) -> Outcome:
    from treeprune.training.run import plan_run, train_run
    from treeprune.training.sweeps.jobs import launch, plan

    jobs = plan(composer, composer.expand(overrides))
    for job in jobs:
        for earlier in missing_runs(composer, job.settings, job.overrides):
            train_run(plan_run(earlier))
    failures = launch(composer, overrides, jobs)
    failed = {failure.folder for failure in failures}
    return Outcome([job.folder for job in jobs if job.folder not in failed], failures)
