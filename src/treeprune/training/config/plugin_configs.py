"""Give each plugin an option in its config group, so that it needs no YAML file."""

import sys
from pathlib import Path

from hydra.core.config_store import ConfigStore

from treeprune.keys import default_keys
from treeprune.registry import REGISTRIES, registered_plugins


def store_plugin_options() -> None:
    for role, name, _ in registered_plugins():
        if role == "metric":
            node: dict[str, object] = {name: default_keys(REGISTRIES[role], name)}
            ConfigStore.instance().store(name, node, group="metrics")
        elif role not in ("kind", "family"):
            node = {"name": name, **default_keys(REGISTRIES[role], name)}
            ConfigStore.instance().store(name, node, group=role)


def plugin_folders() -> list[Path]:
    """Find the conf/ folders that lie beside the modules of plugins, or in their packages."""
    folders = []
    for _, _, component in registered_plugins():
        for name in (component.__module__, component.__module__.partition(".")[0]):
            file = getattr(sys.modules.get(name), "__file__", None)
            if file and name != "__main__" and (folder := Path(file).parent / "conf").is_dir():
                folders.append(folder.resolve())
    return list(dict.fromkeys(folders))
