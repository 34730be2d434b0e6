"""Give each plugin an option in its config group, so that it needs no YAML file."""

import sys
from collections.abc import Sequence
from pathlib import Path

from hydra.core.config_store import ConfigStore

from treeprune.keys import default_keys
from treeprune.registry import REGISTRIES, registered_plugins


def store_plugin_options(folders: Sequence[Path]) -> None:
    """Store each plugin's defaults as its option, unless one of the folders has its YAML file."""
    for role, name, _ in registered_plugins():
        group = "metrics" if role == "metric" else role
        has_file = any((folder / group / f"{name}.yaml").is_file() for folder in folders)
        if role not in ("kind", "family") and not has_file:
            keys = default_keys(REGISTRIES[role], name)
            node = {name: keys} if role == "metric" else {"name": name, **keys}
            ConfigStore.instance().store(name, node, group=group)


def plugin_folders() -> list[Path]:
    """Find the conf/ folders that lie beside the modules of plugins, or in their packages."""
    folders = []
    for _, _, component in registered_plugins():
        for name in (component.__module__, component.__module__.partition(".")[0]):
            file = getattr(sys.modules.get(name), "__file__", None)
            if file and name != "__main__" and (folder := Path(file).parent / "conf").is_dir():
                folders.append(folder.resolve())
    return list(dict.fromkeys(folders))
