"""The LightningDataModule."""

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, Any, Protocol, TypeVar, runtime_checkable

import numpy as np
from pydantic import Field
from pytorch_lightning import LightningDataModule

from treeprune.corpora.corpus import Corpus
from treeprune.corpora.document_sources import Documents
from treeprune.corpora.mixing import is_path
from treeprune.corpora.resplitting import check_fold
from treeprune.corpora.sources import Source
from treeprune.errors import InputError
from treeprune.keys import Count, check_values, choose, make
from treeprune.registry import CORPORA
from treeprune.training.corpora import load_any, read_corpus
from treeprune.training.lightning.batches import (
    DataNeeds,
    Epochs,
    ExampleBatch,
    FixedBatches,
    InOrder,
    LikeLengths,
    Position,
    in_batches,
)

Made = TypeVar("Made")


@runtime_checkable
class BuiltFromData(Protocol):
    """A module whose network depends on the corpus, through its vocabulary."""

    def data_needs(self) -> DataNeeds: ...
    def build(self, data: "TreeDataModule") -> None: ...


class TreeDataModule(LightningDataModule):
    """A corpus of sentences with their trees and compressions, in batches.

    Making one reads and downloads nothing. `predict_dataloader` serves the test split.

    Args:
        corpus: a registered corpus's name, or the path of your own file or folder.
        annotator: whose compressions to learn, from 1.
        parser: where the trees come from: auto, given, packaged, none or a benepar model.
        also_train_on: more corpora, each as NAME, NAME/ANNOTATOR or a path.
        folds, fold: cross-validate by document, and test on this fold, counted from 0.
        train_share: the share of the training split to use. Smaller ones nest in larger ones.
        batch_size: the sentences of a batch, which DDP's processes divide among them.
        epoch_size: the sentences of an epoch; None is one pass.
        data_seed: sets the batches, their order and the word vectors.
        **keys: the corpus's own keys, such as `text_field` or `skip_unaligned`.
    """

    def __init__(
        self,
        corpus: str | os.PathLike[str] = "demo",
        *,
        annotator: int = 1,
        parser: str = "auto",
        also_train_on: Sequence[str] = (),
        folds: int | None = None,
        fold: int = 0,
        train_share: float = 1.0,
        batch_size: int = 32,
        epoch_size: int | None = None,
        data_seed: int = 0,
        **keys: Any,
    ) -> None:
        super().__init__()
        check_values(Count, annotator=annotator, batch_size=batch_size)
        check_values(Count | None, epoch_size=epoch_size)
        check_values(Annotated[float, Field(gt=0, le=1)], train_share=train_share)
        check_fold(folds, fold)
        self.folds, self.fold, self.train_share = folds, fold, train_share
        name = os.fspath(corpus)
        if not isinstance(corpus, str) or (name not in CORPORA and is_path(name)):
            name, keys = "custom", keys | {"path": name}
        keys = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in keys.items()}
        self.source: Source = make(CORPORA, choose(CORPORA, {"name": name, **keys}))
        self.annotator, self.parser, self.data_seed = annotator, parser, data_seed
        self.also_train_on = [also_train_on] if isinstance(also_train_on, str) else also_train_on
        self.batch_size, self.epoch_size = batch_size, epoch_size
        self._needs, self._position = DataNeeds(), Position()
        self._remembered: dict[Hashable, Any] = {}

    def serve(self, needs: DataNeeds) -> None:
        """Read and batch the corpus as one model needs it."""
        if self.parser == "none" and needs.reads_trees:
            raise InputError("This model reads trees, so parser=none is impossible.")
        self._needs = needs

    def remember(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Make something from this data once, however many modules ask for it."""
        if key not in self._remembered:
            self._remembered[key] = make()
        made: Made = self._remembered[key]
        return made

    def read(self, load: Callable[..., Corpus] = load_any) -> Corpus:
        """Return the corpus, which is downloaded, read and parsed on the first call."""
        parser, others = self._parser(), self.also_train_on
        return self.remember(
            ("corpus", parser),
            lambda: read_corpus(
                self.source,
                annotator=self.annotator,
                parser=parser,
                also_train_on=others,
                folds=self.folds,
                fold=self.fold,
                train_share=self.train_share,
                data_seed=self.data_seed,
                load=load,
            ),
        )

    def prepare_data(self) -> None:
        """Fill the cache with downloads and parses, in one process."""
        if module := self._module():
            self.serve(module.data_needs())
        self.read()

    def setup(self, stage: str | None = None) -> None:
        # A new fit starts an epoch anew. A checkpoint's position is loaded after this.
        self._position.epoch = self._position.served = 0
        # The network is built now, since callbacks may copy or freeze it in their own setup.
        if module := self._module():
            module.build(self)
        self.read()

    def state_dict(self) -> dict[str, Any]:
        return dict(vars(self._position))

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self._position).update(state_dict)

    def train_dataloader(self) -> Epochs:
        examples, size, seed = self.read().train, self.batch_size, self.data_seed
        steps = self.epoch_size and -(-self.epoch_size // size)
        if self._needs.by_length:
            return LikeLengths(
                examples, size, self._needs, seed=seed, per_epoch=steps, position=self._position
            )
        order = np.random.default_rng(seed).permutation(len(examples))
        batches = in_batches([examples[index] for index in order], size)
        return FixedBatches(batches, seed=seed, per_epoch=steps, position=self._position)

    def val_dataloader(self) -> InOrder[ExampleBatch]:
        examples = self.read().validation
        if self._needs.by_length:
            examples = tuple(sorted(examples, key=lambda example: len(example.keep)))
        return InOrder(in_batches(examples, self.batch_size))

    def test_dataloader(self) -> InOrder[ExampleBatch]:
        return InOrder(in_batches(self.read().test, self.batch_size))

    def predict_dataloader(self) -> InOrder[ExampleBatch]:
        return self.test_dataloader()

    def _parser(self) -> str:
        needs_trees = self._needs.reads_trees or isinstance(self.source, Documents)
        return "none" if self.parser == "auto" and not needs_trees else self.parser

    def _module(self) -> BuiltFromData | None:
        module = self.trainer and self.trainer.lightning_module
        return module if isinstance(module, BuiltFromData) else None
