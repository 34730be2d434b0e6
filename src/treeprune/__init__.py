"""Shorten text by pruning its parse tree. The public API is what `__all__` names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeprune.files.errors import InputError, TreepruneError

if TYPE_CHECKING:
    from treeprune.compression.compressor import Compressor
    from treeprune.compression.result import Compression

__version__ = "0.1.0"
__all__ = ["Compression", "Compressor", "InputError", "TreepruneError", "__version__"]

# These need PyTorch, which takes seconds to import and which `treeprune --help` can do without.
_LAZY = {"Compression": "result", "Compressor": "compressor"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'treeprune' has no attribute {name!r}")
    return getattr(import_module(f"treeprune.compression.{_LAZY[name]}"), name)
