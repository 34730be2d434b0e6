"""Networks that are trained from scratch, many seeds in one pass: TreeLSTMs, LSTMs, plugins."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from lightning_fabric.utilities.rank_zero import rank_zero_only
from torch import Tensor
from torch.func import functional_call

from treeprune.errors import InputError
from treeprune.files.locations import fingerprint
from treeprune.keys import make, own_keys
from treeprune.models.neural.heads import Head
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.storage import describe_architecture, read_architecture
from treeprune.models.neural.vocabulary import Embedding, Vocabulary
from treeprune.models.storage import load_model, locate_model
from treeprune.registry import EMBEDDINGS, HEADS, MODELS, register
from treeprune.training.families.compressors import CompressorFamily, path_checksums
from treeprune.training.families.neural import NeuralFamily
from treeprune.training.lightning.batches import DataNeeds
from treeprune.training.lightning.builder import Builder, Step
from treeprune.training.lightning.data import TreeDataModule

log = logging.getLogger(__name__)


class StackedBuilder(Builder[Network]):
    defaults = CompressorFamily.defaults

    def check(self) -> None:
        if not (isinstance(head := HEADS[self.head.name], type) and issubclass(head, Head)):
            raise InputError(f'The head "{self.head.name}" must be a subclass of treeprune.Head.')
        if self.start_from == "parser":
            raise InputError("start_from=parser needs model=pretrained.")
        make(EMBEDDINGS, self.embedding)

    def stacks(self) -> bool:
        return bool(MODELS[self.model.name].stacks and HEADS[self.head.name].stacks)

    def data_needs(self, seed: int) -> DataNeeds:
        return DataNeeds()

    def unused_keys(self) -> list[str]:
        return []

    def check_sources(self) -> None:
        if self.start_from:
            self._earlier()
        else:
            make(EMBEDDINGS, self.embedding).check()

    def checksums(self) -> dict[str, Callable[[], str]]:
        # An earlier run brings its own vectors.
        return super().checksums() or path_checksums("embedding", self.embedding)

    def word_vectors(self, data: TreeDataModule) -> Embedding:
        def vectors() -> Embedding:
            if self.start_from:
                return self._earlier().embedding()
            trees = [example.tree for example in data.read().train]
            made: Embedding = make(EMBEDDINGS, self.embedding).make(trees, data.data_seed)
            return made

        return data.remember(fingerprint([self.embedding.section(), self.start_from]), vectors)

    def build(self, data: TreeDataModule, seeds: Sequence[int]) -> Network:
        network = Network(self._architecture(), self.word_vectors(data), seeds)
        if self.start_from:
            earlier = dict(self._earlier().named_parameters())
            for name, parameter in network.named_parameters():
                if name in earlier and earlier[name].shape[1:] != parameter.shape[1:]:
                    raise self.cannot_start(f"has another shape of {name}. Choose the same keys")
                if name in earlier:
                    parameter.data.copy_(earlier[name].detach())
        return network

    def describe(self, network: Network) -> dict[str, Any]:
        ngrams = network.ngram_vectors
        return describe_architecture(network.architecture) | {
            "vocabulary": asdict(network.vocabulary),
            "width": network.word_vectors.shape[1],
            "buckets": None if ngrams is None else len(ngrams),
        }

    def rebuild(self, description: dict[str, Any], seeds: Sequence[int]) -> Network:
        names, width, buckets = (description[key] for key in ("vocabulary", "width", "buckets"))
        vocabulary = Vocabulary(tuple(names["tags"]), tuple(names["words"]))
        ngrams = torch.zeros(buckets, width) if buckets else None
        embedding = Embedding(vocabulary, torch.zeros(1 + len(vocabulary.words), width), ngrams)
        if fault := self._difference(read_architecture(description, "This checkpoint")):
            raise InputError(f"This checkpoint {fault}.")
        return Network(self._architecture(), embedding, seeds)

    def choose_path(self, network: Network, *, compiled: bool, precision: str) -> None:
        obstacles = {
            f"precision={precision}": precision != "32-true",
            "embedding.tune": network.architecture.tune_words,
            "embedding.learn_tags": network.architecture.learn_tags,
        }
        found = [name for name, is_there in obstacles.items() if is_there]
        if compiled and found and network.cells() and network.device.type == "cpu":
            say = rank_zero_only(log.warning)
            say("The compiled path cannot serve %s, so the plain one is taken.", found[0])
        network.use_compiled_cells(compiled and not found)

    def outputs(
        self,
        network: Network,
        inputs: Any,
        seeds: Sequence[int],
        positions: Sequence[int],
        step: Step | None,
    ) -> Tensor:
        arguments = inputs, self._dropout_mask(network, inputs, seeds, step) if step else None
        if len(positions) < network.stack_size:
            index = _index(tuple(positions), network.device)
            weights = {name: w.index_select(0, index) for name, w in network.named_parameters()}
            outputs: Tensor = functional_call(network, weights, arguments)
        else:
            outputs = network(*arguments)
        return outputs

    def _dropout_mask(
        self, network: Network, inputs: Any, seeds: Sequence[int], step: Step
    ) -> Tensor | None:
        rate = self.model.keys["dropout"]
        # An encoder that takes `dropout` applies it where it sees fit.
        if not rate or "dropout" in own_keys(MODELS[self.model.name]):
            return None
        shape = (len(inputs.words), network.encoder.state_size)
        draws = [np.random.default_rng(step.key(seed)).random(shape, np.float32) for seed in seeds]
        mask: Tensor = (torch.from_numpy(np.stack(draws)).to(network.device) >= rate) / (1 - rate)
        return mask

    def _architecture(self) -> Architecture:
        taken = own_keys(MODELS[self.model.name])
        return Architecture(
            self.model.name,
            self.head.name,
            self.memory_size,
            options={key: value for key, value in self.model.keys.items() if key in taken},
            tune_words=self.embedding.keys["tune"],
            learn_tags=self.embedding.keys["learn_tags"],
            head_options=self.head.keys,
        )

    def _earlier(self) -> Network:
        earlier = load_model(locate_model(str(self.start_from)))
        if not isinstance(earlier, Network):
            advice = "is a pretrained encoder. Add model=pretrained"
            raise self.cannot_start(
                advice if earlier.kind == "pretrained" else "is no network. Omit it"
            )
        # Vectors that were frozen may begin to learn.
        wanted, found = self._architecture(), earlier.architecture
        thawed = {
            key: getattr(found, key) or getattr(wanted, key) for key in ("tune_words", "learn_tags")
        }
        if fault := self._difference(replace(found, **thawed)):
            raise self.cannot_start(fault)
        return earlier

    def _difference(self, stored: Architecture) -> str | None:
        """Say why stored weights don't fit. A head's keys may change, as those of a loss do."""
        wanted = self._architecture()
        for key, found in vars(stored).items():
            if key != "head_options" and found != getattr(wanted, key):
                return f"has the {key} {found}. Choose the same"
        return None


@lru_cache(64)
def _index(positions: tuple[int, ...], device: torch.device) -> Tensor:
    """A CUDA graph cannot copy from the host, so each index is made only once."""
    with torch.inference_mode(False):
        return torch.tensor(positions, device=device)


@register("family", "stacked")
class StackedFamily(NeuralFamily):
    builder = StackedBuilder
