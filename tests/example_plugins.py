"""The examples of docs/extending.md."""

import re
import sys
from pathlib import Path

from hydra.core.config_store import ConfigStore

from treeprune.registry import REGISTRIES

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
OWN_TRAINER, *BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
PLUGINS = "\n\n".join(BLOCKS)


def forget_plugins():
    for role, registry in REGISTRIES.items():
        for name in registry._components.keys() - registry.built_in:
            del registry._components[name]
            group = ConfigStore.instance().repo.get(role.replace("metric", "metrics"), {})
            group.pop(f"{name}.yaml", None)
    sys.modules.pop("my_plugins", None)
