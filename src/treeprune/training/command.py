"""`treeprune train`: Hydra's command line, run as one job or as a sweep."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra._internal.utils import get_args_parser
from hydra.types import RunMode
from omegaconf import DictConfig

from treeprune.errors import InputError
from treeprune.runs.folder import SCORES
from treeprune.training.config.composing import Composer, parse_overrides, resolved
from treeprune.training.config.settings import own_section, parse_settings
from treeprune.training.sweeps.earlier_runs import missing_runs

if TYPE_CHECKING:
    from treeprune.training.sweeps.worker import Failure

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    folders: Sequence[Path] = ()
    failures: Sequence["Failure"] = ()
    parser_scores: Path | None = None
    is_sweep: bool = False


def run_command(arguments: Sequence[str]) -> Outcome:
    parser = get_args_parser()
    parser.prog = "treeprune train"
    flags, unknown = parser.parse_known_intermixed_args(arguments)
    if unknown or flags.shell_completion or flags.experimental_rerun:
        option = unknown[0] if unknown else "--shell-completion or --experimental-rerun"
        raise InputError(f"train has no option {option}. Write settings as KEY=VALUE; see --help.")
    composer = Composer(folder=flags.config_path, name=flags.config_name, extra=flags.config_dir)
    hydra, name, overrides = composer.hydra, composer.name, flags.overrides
    with composer.explaining():
        if flags.help or flags.hydra_help or flags.cfg or flags.info:
            composer.compose(overrides, RunMode.MULTIRUN)
        if flags.help:
            hydra.app_help(name, parser, flags)
        elif flags.hydra_help:
            hydra.hydra_help(name, parser, flags)
        elif flags.cfg:
            hydra.show_cfg(name, overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            hydra.show_info(flags.info, name, overrides)
        else:
            return _train(composer, overrides, is_sweep=flags.multirun)
    return Outcome()


def _train(composer: Composer, overrides: Sequence[str], *, is_sweep: bool) -> Outcome:
    # A config may itself say that it is a sweep, and only then may overrides hold several values.
    has_lists = any(override.is_sweep_override() for override in parse_overrides(overrides))
    if has_lists and not is_sweep:
        is_sweep = _asks_for_sweep(composer.compose(overrides, RunMode.MULTIRUN))
    if not is_sweep and not _asks_for_sweep(config := composer.compose(overrides)):
        return _single(composer, overrides, resolved(config))
    from treeprune.training.lightning.wandb_runs import apart_from_agent
    from treeprune.training.sweeps.sweepers import sweep

    with apart_from_agent():
        return Outcome(*sweep(composer, overrides), is_sweep=True)


def _asks_for_sweep(config: DictConfig) -> bool:
    is_a_grid = config.hydra.sweeper._target_.endswith(".BasicSweeper")
    return bool(config.hydra.mode == RunMode.MULTIRUN or not is_a_grid)


def _single(composer: Composer, overrides: Sequence[str], config: dict[str, Any]) -> Outcome:
    # PyTorch is imported only as it is needed, so that help and most mistakes are answered at once.
    if family := own_section(config):
        from treeprune.training.run import plan_own_section, train_run

        train_run(run := plan_own_section(family, config))
        return Outcome(parser_scores=run.folder / SCORES)
    settings = parse_settings(config)
    from treeprune.training.lightning.wandb_runs import apart_from_agent
    from treeprune.training.lightning.wandb_summaries import log_summaries
    from treeprune.training.run import plan_run, train_run

    run = plan_run(settings)
    with apart_from_agent() as agent:
        for _, earlier in missing_runs(composer, settings, overrides):
            train_run(plan_run(earlier))
        train_run(run)
        if not run.fitter.hardware.is_leader():
            return Outcome()
        if place := run.fitter.logger_choice.wandb:
            log_summaries([place], agent=agent)
    log.info("The run is in %s.", run.folder)
    return Outcome([run.folder])
