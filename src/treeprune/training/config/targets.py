"""The open parts of a config: Trainer arguments, and callbacks and loggers by `_target_`."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from hydra.errors import InstantiationException
from hydra.utils import instantiate
from pydantic import Field
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger

from treeprune.errors import InputError, unknown_name
from treeprune.keys import Section, parse_section
from treeprune.registry import allow_imports_from
from treeprune.training.config.settings import TrainerSettings
from treeprune.training.lightning.loggers import LoggerChoice
from treeprune.training.lightning.optimizers import TARGET, check_arguments, locate
from treeprune.training.lightning.wandb_runs import WandbGroup

_OUR_LOGGERS = ("wandb", "csv", "tensorboard", "none")
_NOT_LIGHTNINGS = {"accelerator", "devices", "num_nodes", "stack", "compiled", "cuda_graphs"}


class WandbKeys(Section):
    project: Annotated[str, Field(pattern=r"^[^/\\#?%:,]{1,128}$")] = "treeprune"
    entity: str | None = None
    mode: Literal["auto", "online", "offline"] = "auto"


def trainer_arguments(settings: TrainerSettings, *, leave_out: str = "") -> Callable[[], Any]:
    """Return what makes the arguments for Lightning, other than those that choose the devices."""
    given = settings.model_dump(exclude={*_NOT_LIGHTNINGS, leave_out})
    # Null is the default of these, and a value of its own for some others.
    unset = [
        key for key in ("gradient_clip_val", "precision", "deterministic") if given.get(key) is None
    ]
    given = {key: value for key, value in given.items() if key not in unset}
    for key in given.keys() & {"logger", "callbacks"}:
        raise InputError(f"Choose the {key} with the group {key}=…, not with trainer.{key}.")
    if given.get("barebones"):
        raise InputError("trainer.barebones would switch off what a run needs. Leave it out.")
    taken = [*inspect.signature(Trainer).parameters, *_NOT_LIGHTNINGS]
    for key in [key for key in given if key not in taken]:
        raise unknown_name("key", f"trainer.{key}", [f"trainer.{own}" for own in taken])
    return partial(_instantiated, given, "trainer")


def callbacks(entries: Mapping[str, Any]) -> Callable[[], list[Callback]]:
    if TARGET in entries:
        return partial(_make_all, [_maker(entries, "callbacks", Callback)])
    makers = [_maker(own, f"callbacks.{name}", Callback) for name, own in entries.items() if own]
    return partial(_make_all, makers)


def logger_choice(
    section: Mapping[str, Any], folder: Path, group: str, title: str, config: Mapping[str, Any]
) -> LoggerChoice:
    """Read the `logger` section, into which Hydra has merged the files of the chosen loggers.

    Each of our files sets `name`, where only the last survives, and marks itself under `chosen`.
    """
    keys = dict(section)
    marked, wandb = list(keys.pop("chosen", ())), {}
    if marked or TARGET not in keys:
        wandb = {key: keys.pop(key) for key in WandbKeys.model_fields if key in keys}
    if TARGET in keys:
        own = {k: value for k, value in keys.items() if k != "name" or value not in _OUR_LOGGERS}
        return LoggerChoice(folder, others=[_logger_maker(own, "logger", folder)])
    name = keys.pop("name", "none")
    ours = marked if len(marked) > 1 else [name]
    for own_name in [own_name for own_name in ours if own_name not in _OUR_LOGGERS]:
        raise unknown_name("logger", own_name, _OUR_LOGGERS)
    for key in [key for key, value in keys.items() if not isinstance(value, Mapping)]:
        raise unknown_name("key", f"logger.{key}", [f"logger.{k}" for k in WandbKeys.model_fields])
    place = WandbGroup(
        folder, group, title, config, **dict(parse_section(WandbKeys, wandb, "logger"))
    )
    return LoggerChoice(
        folder,
        csv="csv" in ours,
        tensorboard="tensorboard" in ours,
        wandb=place if "wandb" in ours else None,
        others=[_logger_maker(own, f"logger.{key}", folder) for key, own in keys.items()],
    )


def _logger_maker(entry: Mapping[str, Any], key: str, folder: Path) -> Callable[[], Logger]:
    if TARGET in entry and "save_dir" in inspect.signature(locate(entry[TARGET], key)).parameters:
        entry = {"save_dir": str(folder), **entry}
    return _maker(entry, key, Logger)


def _maker(entry: object, key: str, base: type) -> Callable[[], Any]:
    if not isinstance(entry, Mapping) or TARGET not in entry:
        raise InputError(f"{key} needs a {key}.{TARGET} that names a {base.__name__} class.")
    target = locate(entry[TARGET], key)
    if not callable(target) or (isinstance(target, type) and not issubclass(target, base)):
        raise InputError(f"{key}.{TARGET}={entry[TARGET]} is no pytorch_lightning {base.__name__}.")
    given = [name for name in entry if not name.startswith("_")]
    check_arguments(target, given, key)
    return partial(_instantiated, dict(entry), key)


def _make_all(makers: list[Callable[[], Any]]) -> list[Any]:
    return [make() for make in makers]


def _instantiated(entry: Mapping[str, Any], key: str) -> Any:
    allow_imports_from(Path.cwd())
    try:
        return instantiate(entry, _convert_="all")
    except InstantiationException as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise InputError(f"Cannot make {key}: {cause}") from error
