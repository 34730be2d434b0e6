"""From a command line to checked settings, through Hydra, with its errors turned into ours."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

from hydra import version
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from treeprune.errors import InputError, unknown_name
from treeprune.files.locations import packaged
from treeprune.training.config.plugin_configs import plugin_folders, store_plugin_options
from treeprune.training.config.settings import Settings, parse_settings

# treeprune writes its own folders and logs; Hydra would leave a second set beside them.
QUIET_HYDRA = [
    "hydra.run.dir=.",
    "hydra.output_subdir=null",
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
]
_MEANT = {
    **dict.fromkeys(("epochs", "max_epochs", "num_epochs", "trainer.epochs"), "trainer.max_epochs"),
    **dict.fromkeys(("lr", "optimizer.lr"), "optimizer.learning_rate"),
    "metric": "metrics",
}


def resolved(config: DictConfig, *, allow_missing: bool = False) -> dict[str, Any]:
    keys = [str(key) for key in config if key != "hydra"]
    plain = OmegaConf.to_container(
        OmegaConf.masked_copy(config, keys), resolve=True, throw_on_missing=not allow_missing
    )
    return cast(dict[str, Any], plain)


def to_settings(config: DictConfig) -> Settings:
    return parse_settings(resolved(config))


def parse_overrides(overrides: Sequence[str]) -> list[Override]:
    try:
        return OverridesParser.create().parse_overrides(list(overrides))
    except OverrideParseException as error:
        key, equals, value = error.override.partition("=")
        if not equals:
            raise InputError(f'"{key}" is not an override. Write KEY=VALUE.') from error
        raise InputError(
            f"Cannot read the override {error.override}. If its value is one piece of text, "
            f"quote it twice: \"{key}='{value}'\""
        ) from error


def quoted(path: Path) -> str:
    """Spell a path as the value of an override."""
    return "'" + str(path).replace("'", r"\'") + "'"


class Composer:
    def __init__(
        self, *, folder: str | None = None, name: str | None = None, extra: str | None = None
    ) -> None:
        """Compose `name` from `folder`, by default ours. `extra` adds a user's own options."""
        version.setbase("1.3")
        GlobalHydra.instance().clear()
        search = create_config_search_path(str(Path(folder or packaged("conf")).resolve()))
        if extra and not Path(extra).is_dir():
            raise InputError(f"--config-dir: there is no folder {extra}.")
        folders = [*([Path(extra).resolve()] if extra else []), *plugin_folders()]
        store_plugin_options(folders)
        for own in folders:
            # Hydra wants its schemas last.
            search.prepend("user", f"file://{own}", anchor=SearchPathQuery(provider="schema"))
        self.hydra = Hydra.create_main_hydra2("treeprune", search)
        self.name = name or "config"

    def compose(self, overrides: Sequence[str], mode: RunMode = RunMode.RUN) -> DictConfig:
        parse_overrides(overrides)
        with self.explaining():
            return self.hydra.compose_config(self.name, [*QUIET_HYDRA, *overrides], mode)

    def settings(self, overrides: Sequence[str]) -> Settings:
        with self.explaining():
            return to_settings(self.compose(overrides))

    def expand(
        self, overrides: Sequence[str], declared: Mapping[str, Any] | None = None
    ) -> list[list[str]]:
        """List the overrides of each job of a grid, with those that an experiment declares."""
        grid = parse_overrides([*(f"{k}={v}" for k, v in (declared or {}).items()), *overrides])
        with self.explaining():
            for override in grid:
                override.config_loader = self.hydra.config_loader
            return BasicSweeper.split_arguments(grid, None)[0]

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except (HydraException, MissingConfigException, OmegaConfBaseException) as error:
            raise self._explain(error) from error

    def _explain(self, error: Exception) -> InputError:
        message = str(error)
        if missing := re.search(r"Could not find '([^']+)/([^/']+)'", message):
            group, name = missing.groups()
            return unknown_name(group, name, self.hydra.config_loader.get_group_options(group))
        if unset := re.match(r"Missing mandatory value.*\n\s*full_key: (\S+)", message):
            return InputError(f"{unset[1]} has no default. Pass {unset[1]}=VALUE.")
        if misspelt := re.match(r"Could not override '([^']+)'", message):
            return unknown_name("key", misspelt[1], self._keys_beside(misspelt[1]))
        if swept := re.match(r"Ambiguous value for argument '(.+?)=(.+)'", message):
            key, values = swept.groups()
            return InputError(
                f"{key}={values} holds several values. Add -m to sweep over them, or quote a "
                f"single value twice: \"{key}='{values}'\""
            )
        cause = f" {str(error.__cause__).splitlines()[0]}" if str(error.__cause__ or "") else ""
        return InputError(message.strip().splitlines()[0] + cause)

    def _keys_beside(self, key: str) -> list[str]:
        """List the keys that the user may have meant."""
        if key in _MEANT:
            raise InputError(f'Unknown key "{key}". Did you mean "{_MEANT[key]}"?')
        section, _, name = key.rpartition(".")
        config = self.compose([])
        keys = {str(top) for top in config if top != "hydra"} | {"experiment"}
        for top in sorted(keys):
            if isinstance(node := config.get(top), DictConfig) and name in node and not section:
                raise InputError(f'Unknown key "{key}". Did you mean "{top}.{name}"?')
        if _may_be_added(section, name):
            raise InputError(f'The config has no key "{key}" yet. Add it with a plus: +{key}=…')
        if section not in keys:
            return sorted(keys)
        options = self.hydra.config_loader.get_group_options(section)
        beside: set[str] = set()
        having: list[str] = []
        for overrides in [[f"{section}={option}"] for option in options] or [[]]:
            node = self.compose(overrides).get(section)
            names = list(node) if isinstance(node, DictConfig) else []
            having += overrides if name in names else []
            beside |= {f"{section}.{other!s}" for other in names}
        if having:
            raise InputError(f"The chosen {section} has no key {key}. Add {' or '.join(having)}.")
        if section in ("optimizer", "scheduler") and not get_close_matches(key, beside, cutoff=0.9):
            raise InputError(f'Unknown key "{key}". If the {section} takes it, write +{key}=…')
        return sorted(beside or keys)


def _may_be_added(section: str, name: str) -> bool:
    """Say whether a key is one of those that only the chosen class knows."""
    if section == "trainer":
        from pytorch_lightning import Trainer

        return name in inspect.signature(Trainer).parameters
    return name == "_target_" or section.startswith(("callbacks.", "logger."))
