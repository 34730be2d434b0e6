"""Shorten text by pruning its parse tree. The public API is what `__all__` names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeprune.errors import InputError, TreepruneError
from treeprune.registry import register
from treeprune.trees.brackets import parse_tree
from treeprune.trees.tree import Tree

if TYPE_CHECKING:
    from treeprune.compression.compressor import Compressor
    from treeprune.compression.headliner import Headliner
    from treeprune.compression.result import Compression
    from treeprune.corpora.rows import Row
    from treeprune.corpora.sources import Source
    from treeprune.evaluation.metrics import Comparison
    from treeprune.kernels.functions import content_kernel, global_kernel, position_kernel
    from treeprune.models.neural.cell import stacked_parameter
    from treeprune.models.neural.encoders import Encoder, TopDownTreeLSTM
    from treeprune.models.neural.forest import Paths, build_forest
    from treeprune.models.neural.heads import BinaryHead, Head
    from treeprune.reports.chosen_plots import make_plot
    from treeprune.reports.chosen_tables import make_table
    from treeprune.reports.error_analysis.page import error_page
    from treeprune.reports.frames import load_results
    from treeprune.training.api import evaluate, train
    from treeprune.training.lightning.best import BestPerSeed
    from treeprune.training.lightning.data import TreeDataModule
    from treeprune.training.lightning.module import CompressionModule

__version__ = "0.1.0"
__all__ = [
    "BestPerSeed",
    "BinaryHead",
    "Comparison",
    "Compression",
    "CompressionModule",
    "Compressor",
    "Encoder",
    "Head",
    "Headliner",
    "InputError",
    "Paths",
    "Row",
    "Source",
    "TopDownTreeLSTM",
    "Tree",
    "TreeDataModule",
    "TreepruneError",
    "__version__",
    "build_forest",
    "content_kernel",
    "error_page",
    "evaluate",
    "global_kernel",
    "load_results",
    "make_plot",
    "make_table",
    "parse_tree",
    "position_kernel",
    "register",
    "stacked_parameter",
    "train",
]

# PyTorch and numba take seconds to import, and `treeprune --help` can do without them.
_LAZY = {
    "error_page": "reports.error_analysis.page",
    "load_results": "reports.frames",
    "make_table": "reports.chosen_tables",
    "make_plot": "reports.chosen_plots",
    "evaluate": "training.api",
    "train": "training.api",
    "Compressor": "compression.compressor",
    "Headliner": "compression.headliner",
    "Compression": "compression.result",
    "Row": "corpora.rows",
    "Source": "corpora.sources",
    "Comparison": "evaluation.metrics",
    "content_kernel": "kernels.functions",
    "global_kernel": "kernels.functions",
    "position_kernel": "kernels.functions",
    "stacked_parameter": "models.neural.cell",
    "Encoder": "models.neural.encoders",
    "TopDownTreeLSTM": "models.neural.encoders",
    "Paths": "models.neural.forest",
    "build_forest": "models.neural.forest",
    "BinaryHead": "models.neural.heads",
    "Head": "models.neural.heads",
    "BestPerSeed": "training.lightning.best",
    "TreeDataModule": "training.lightning.data",
    "CompressionModule": "training.lightning.module",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'treeprune' has no attribute {name!r}")
    return getattr(import_module(f"treeprune.{_LAZY[name]}"), name)
