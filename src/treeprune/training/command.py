"""`treeprune train`: Hydra's command line, run as one job or as a sweep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra._internal.utils import get_args_parser
from hydra.types import RunMode

from treeprune.errors import InputError
from treeprune.runs.folder import is_finished
from treeprune.training.config.composing import Composer, resolved, to_settings
from treeprune.training.config.settings import (
    DiscourseSettings,
    ParserSettings,
    Settings,
    parse_section,
)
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
    config = composer.compose(overrides)
    if "parser_training" in config or "discourse_training" in config:
        return Outcome(parser_scores=_train_a_parser(resolved(config)))
    settings = to_settings(config)
    # PyTorch is imported only now, so that help and mistakes are answered at once.
    from treeprune.training.lightning.processes import is_leader
    from treeprune.training.run import check_run, train_run
    from treeprune.training.sweeps.jobs import summarise

    check_run(settings)
    _train_earlier_runs(composer, settings, overrides)
    train_run(settings)
    if not is_leader(settings.trainer):
        return Outcome()
    summarise([settings])
    log.info("The run is in %s.", settings.folder)
    return Outcome([settings.folder])


def _train_a_parser(config: dict[str, Any]) -> Path:
    folder = Path(str(config["output_dir"]))
    if "parser_training" in config:
        settings = parse_section(ParserSettings, config, "parser_training")
        from treeprune.training.families.parser import train_parser

        return train_parser(settings, folder)
    discourse = parse_section(DiscourseSettings, config, "discourse_training")
    from treeprune.training.families.discourse import train_discourse_parser

    return train_discourse_parser(discourse, folder)


def _train_earlier_runs(composer: Composer, settings: Settings, overrides: Sequence[str]) -> None:
    from treeprune.training.run import check_run, train_run

    if not is_finished(settings.folder):
        for earlier in missing_runs(composer, settings, overrides):
            check_run(earlier)
            train_run(earlier)


def _sweep(composer: Composer, overrides: Sequence[str]) -> Outcome:
    from treeprune.training.sweeps.jobs import launch, plan

    jobs = plan(composer, composer.expand(overrides))
    for job in jobs:
        _train_earlier_runs(composer, job.settings, job.overrides)
    failures = launch(composer, overrides, jobs)
    failed = {failure.folder for failure in failures}
    return Outcome([j.settings.folder for j in jobs if j.settings.folder not in failed], failures)
