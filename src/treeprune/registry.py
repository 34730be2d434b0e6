"""Names for models, heads, corpora and metrics: ours and plugins' alike.

A config or a stored model picks a component by its name, and never says what to import.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, TypeVar

from treeprune.errors import InputError, unknown_name

Component = TypeVar("Component", bound=Callable[..., Any])
ENTRY_POINTS = "treeprune.plugins"
_RESERVED = {"metric": ("none", "loss", "t", "last", "rouge", "rouge_1", "rouge_2", "rouge_l")}


class Registry:
    """The components of one role. Each of ours is imported when it is first asked for."""

    def __init__(self, role: str, built_in: dict[str, str]) -> None:
        """`built_in` lists, for each of our modules, the names that it registers."""
        self.role = role
        self._modules = {name: path for path, names in built_in.items() for name in names.split()}
        self.built_in = tuple(self._modules)
        self._components: dict[str, Any] = {}

    def add(self, name: str, component: Callable[..., Any]) -> None:
        if name in self._modules:
            owner = f"treeprune.{self._modules[name]}"
        else:
            owner = self._components.get(name, component).__module__
        # A module may register a name again, as a notebook does when a cell is rerun.
        if owner != component.__module__ and self._components.get(name) is not component:
            raise InputError(
                f'The {self.role} "{name}" is already registered by {owner}. Choose another name '
                f"in {component.__module__}."
            )
        self._components[name] = component

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise unknown_name(self.role, name, self)
        if name not in self._components:
            import_module(f"treeprune.{self._modules[name]}")
        return self._components[name]

    def __contains__(self, name: object) -> bool:
        return name in self._modules or name in self.plugins()

    def __iter__(self) -> Iterator[str]:
        return iter([*self._modules, *self.plugins()])

    def plugins(self) -> dict[str, Any]:
        """Return the components that are not ours, by name."""
        load_plugins()
        return {name: own for name, own in self._components.items() if name not in self._modules}


MODELS = Registry(
    "model",
    {
        "models.neural.encoders": "td_tree_lstm parent_sibling bidirectional lstm bilstm",
        "training.families.pretrained": "pretrained",
        "training.families.statistical": "noisy_channel tree_kernel",
    },
)
HEADS = Registry("head", {"models.neural.heads": "binary vectorial"})
CORPORA = Registry(
    "corpus",
    {
        "corpora.sources": "demo clwritten clspoken clarke_lapata google custom",
        "corpora.document_sources": "articles wikinews gum",
    },
)
METRICS = Registry(
    "metric",
    {
        "evaluation.metrics": "accuracy ssa f1 compression_rate gold_compression_rate "
        "label_accuracy f1_at_gold_length"
    },
)
EMBEDDINGS = Registry("embedding", {"training.families.vectors": "word2vec fasttext file"})
KINDS = Registry(
    "kind",
    {
        "models.neural.storage": "network",
        "models.pretrained.storage": "pretrained",
        "decoding.systems": "statistical",
    },
)
FAMILIES = Registry(
    "family",
    {
        "training.families.stacked": "stacked",
        "training.families.pretrained": "pretrained",
        "training.families.statistical": "statistical",
        "training.families.parser": "parser",
        "training.families.discourse": "discourse",
    },
)
REGISTRIES = {
    registry.role: registry
    for registry in (MODELS, HEADS, CORPORA, METRICS, EMBEDDINGS, KINDS, FAMILIES)
}


def register(role: str, name: str) -> Callable[[Component], Component]:
    """Give a model, head, corpus or metric a name by which configs and stored models can pick it.

    Its keyword arguments become config keys: `gamma` of a head is `head.gamma`.
    """
    if role not in REGISTRIES:
        raise unknown_name("role", role, REGISTRIES)
    if not (isinstance(name, str) and name.replace("-", "_").isidentifier()):
        raise InputError(f"{name!r} cannot name a {role}. Use letters, digits, _ and -.")

    if name in _RESERVED.get(role, ()):
        raise InputError(f'"{name}" has another meaning for a {role}. Choose another name.')

    def add(component: Component) -> Component:
        REGISTRIES[role].add(name, component)
        return component

    return add


PluginList = Sequence[tuple[str, str, Any]]
"""The role, name and component of each plugin."""


def registered_plugins() -> PluginList:
    return [
        (role, name, component)
        for role, registry in REGISTRIES.items()
        for name, component in registry.plugins().items()
    ]


def adopt_plugins(plugins: PluginList) -> None:
    """Register in a worker what the process that started it had registered."""
    for role, name, component in plugins:
        REGISTRIES[role].add(name, component)


def allow_imports_from(folder: Path) -> None:
    """Let modules in a folder be imported, though never in place of an installed one."""
    if (path := str(folder.resolve())) not in sys.path:
        sys.path.append(path)


def load_plugins() -> None:
    """Import the modules in TREEPRUNE_PLUGINS, and the installed entry points."""
    for source, name in _plugin_modules(os.environ.get("TREEPRUNE_PLUGINS", "")):
        # A module that is half imported counts too, so a plugin may itself look names up.
        if name not in sys.modules:
            try:
                import_module(name)
            except Exception as error:  # A plugin's code may raise anything.
                raise InputError(
                    f'Cannot import the plugin "{name}" of {source} '
                    f"({type(error).__name__}: {' '.join(str(error).split())})."
                ) from error


@cache
def _plugin_modules(listed: str) -> list[tuple[str, str]]:
    modules = [
        (f"the package {point.dist.name if point.dist else point.name}", point.module)
        for point in metadata.entry_points(group=ENTRY_POINTS)
    ]
    for name in filter(None, map(str.strip, listed.split(","))):
        file = Path(name if name.endswith(".py") else f"{name}.py").expanduser()
        allow_imports_from(file.parent)
        modules.append(("TREEPRUNE_PLUGINS", file.stem))
    return modules
