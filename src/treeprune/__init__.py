"""Shorten text by pruning its parse tree. The public API is what `__all__` names."""

from treeprune.files.errors import InputError, TreepruneError

__version__ = "0.1.0"
__all__ = ["InputError", "TreepruneError", "__version__"]
