"""A family is one way to fit a model. `run.py` drives every family through these steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from treeprune.corpora.corpus import Corpus
from treeprune.runs.claim import Inputs
from treeprune.training.corpora import load_any


class Family(ABC):
    """Making one raises for every mistake that shows in the config alone."""

    def check_sources(self) -> None:  # noqa: B027
        """Raise if a file that training needs is missing or doesn't fit."""

    @abstractmethod
    def read(self, load: Callable[..., Corpus] = load_any) -> Inputs:
        """Read the data, and identify it. A sweep passes a `load` that its jobs share."""

    def prepare(self) -> None:  # noqa: B027
        """Do what needs doing only once, before the run's other processes start."""

    @abstractmethod
    def fit(self) -> None:
        """Train what the folder still lacks. Every process of the run calls this."""

    @abstractmethod
    def finish(self) -> None:
        """Write the file that marks the run as finished."""
