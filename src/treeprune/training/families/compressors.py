"""What the families of compressors share: a corpus, seeds in turn, and a run's summary."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from treeprune.corpora.corpus import Corpus
from treeprune.evaluation.metrics import find_metrics
from treeprune.files.locations import file_checksum
from treeprune.keys import Choice
from treeprune.models.neural.vocabulary import Embedding
from treeprune.runs.claim import Inputs
from treeprune.runs.folder import (
    METRICS_FILE,
    read_data,
    seed_folder,
)
from treeprune.training.corpora import load_any
from treeprune.training.families.family import Family
from treeprune.training.families.testing import Tester
from treeprune.training.lightning.builder import Defaults
from treeprune.training.lightning.data import TreeDataModule
from treeprune.training.lightning.fitting import Fitter

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """What a run asks of a family of compressors."""

    data: TreeDataModule
    model: Choice
    seeds: range
    metrics: Mapping[str, Mapping[str, Any]]
    """The keys of each plugin metric."""
    select_by: str
    target_rate: float | str | None
    module_arguments: Mapping[str, Any]
    """The other arguments of `CompressionModule`, for a family of networks."""
    patience: int | None
    stack: int | None
    """The most seeds to train in one pass."""


class CompressorFamily(Family):
    defaults: ClassVar[Defaults] = Defaults({"name": "adam"}, 6e-3, 1e-6, {"name": "none"})

    def __init__(self, task: Task, fitter: Fitter) -> None:
        self.task, self.fitter, self.folder = task, fitter, fitter.folder

    @abstractmethod
    def fit_seeds(self, seeds: Sequence[int]) -> None:
        """Train, save and test seeds, of which there are at most `stack_size`."""

    @abstractmethod
    def unused_keys(self) -> list[str]:
        """List the config's keys that change nothing here, so that reports leave them out."""

    def stack_size(self) -> int:
        return 1

    def checksums(self) -> dict[str, Callable[[], str]]:
        """Identify each input beside the corpus, under its config key if it has one."""
        checksums = path_checksums("model", self.task.model)
        for name, keys in self.task.metrics.items():
            checksums |= path_checksums(f"metrics.{name}", Choice(name, dict(keys)))
        return checksums

    def word_vectors(self) -> Embedding | None:
        return None

    def tester(self) -> Tester:
        return Tester(self.folder, self.task.data.read(), find_metrics(self.task.metrics))

    def read(self, load: Callable[..., Corpus] = load_any) -> Inputs:
        corpus = self.task.data.read(load)
        added = {"added_checksums": list(corpus.added_checksums)} if corpus.added_checksums else {}
        data = {"checksum": corpus.checksum, "parser": corpus.parser, **added}
        return Inputs(data, {"trees": lambda: corpus.trees_checksum} | self.checksums())

    def prepare(self) -> None:
        corpus = self.task.data.read()
        unit = "documents" if corpus.opening else "sentences"
        log.info("Training %s on %d %s.", self.folder.name, len(corpus.train), unit)
        self.word_vectors()

    def fit(self) -> None:
        seeds, size = self.task.seeds, self.stack_size()
        for stack in [seeds[start : start + size] for start in range(0, len(seeds), size)]:
            if not all((seed_folder(self.folder, seed) / METRICS_FILE).exists() for seed in stack):
                self.fit_seeds(stack)

    def finish(self) -> None:
        self.tester().finish(
            self.task.seeds,
            self.word_vectors(),
            select_by=self.task.select_by,
            unused_keys=self.unused_keys(),
            inputs=read_data(self.folder)["inputs"],
        )


def path_checksums(section: str, choice: Choice) -> dict[str, Callable[[], str]]:
    """A key that ends in "path" names an input."""
    return {
        f"{section}.{key}": partial(file_checksum, Path(value))
        for key, value in choice.keys.items()
        if key.endswith("path") and isinstance(value, str)
    }
