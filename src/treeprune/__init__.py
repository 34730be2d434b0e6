"""Shorten text by pruning its parse tree. The public API is what `__all__` names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeprune.errors import InputError, TreepruneError
from treeprune.trees.brackets import parse_tree
from treeprune.trees.tree import Tree

if TYPE_CHECKING:
    from treeprune.compression.compressor import Compressor
    from treeprune.compression.headliner import Headliner
    from treeprune.compression.result import Compression
    from treeprune.kernels.functions import content_kernel, global_kernel, position_kernel

__version__ = "0.1.0"
__all__ = [
    "Compression",
    "Compressor",
    "Headliner",
    "InputError",
    "Tree",
    "TreepruneError",
    "__version__",
    "content_kernel",
    "global_kernel",
    "parse_tree",
    "position_kernel",
]

# PyTorch and numba take seconds to import, and `treeprune --help` can do without them.
_LAZY = {
    "Compression": "compression.result",
    "Compressor": "compression.compressor",
    "Headliner": "compression.headliner",
    **dict.fromkeys(("content_kernel", "global_kernel", "position_kernel"), "kernels.functions"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'treeprune' has no attribute {name!r}")
    return getattr(import_module(f"treeprune.{_LAZY[name]}"), name)
