"""Names for classes, so that a config or a saved model picks a class without importing one."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from treeprune.files.errors import unknown_name

Kind = TypeVar("Kind")
Registered = TypeVar("Registered", bound=type)


class Registry(Generic[Kind]):
    def __init__(self, what: str) -> None:
        self._what = what
        self._classes: dict[str, type[Kind]] = {}

    def register(self, name: str) -> Callable[[Registered], Registered]:
        def add(cls: Registered) -> Registered:
            self._classes[name] = cls
            return cls

        return add

    def __getitem__(self, name: str) -> type[Kind]:
        if name not in self._classes:
            raise unknown_name(self._what, name, self._classes)
        return self._classes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)
