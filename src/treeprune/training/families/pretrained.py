"""A Hugging Face encoder, tuned one seed at a time. Only using it imports transformers."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from treeprune.errors import InputError
from treeprune.files.adapters import merge_weights
from treeprune.files.hub import BaseModel
from treeprune.files.locations import file_checksum
from treeprune.files.weights import read_weights
from treeprune.keys import Count, Share, make
from treeprune.models.neural.heads import BinaryHead
from treeprune.models.storage import load_model, locate_model
from treeprune.parsing.storage import ENCODER_PREFIX, PACKAGED, locate_parser, parser_checksum
from treeprune.registry import HEADS, MODELS, register
from treeprune.training.families.neural import NeuralFamily
from treeprune.training.lightning.batches import DataNeeds
from treeprune.training.lightning.builder import Builder, Defaults
from treeprune.training.lightning.data import TreeDataModule

if TYPE_CHECKING:
    from treeprune.models.pretrained.network import PretrainedNetwork

FROM_PARSER = "parser"
NEW_WEIGHTS_RATE = 10
"""Adapters and new layers learn so many times faster than pretrained weights."""


@register("model", "pretrained")
@dataclass(frozen=True, kw_only=True)
class PretrainedKeys:
    family: ClassVar[str] = "pretrained"

    dropout: Share = 0.0
    encoder: Annotated[str, Field(min_length=1)] = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None
    rank: Count | None = None
    tune_embeddings: bool = False
    tree_pass: bool = False
    window: Annotated[int, Field(ge=16)] = 256
    by_annotator: bool = False
    rate_share: Share = 0.0


class PretrainedBuilder(Builder["PretrainedNetwork"]):
    defaults = Defaults(
        optimizer={"name": "adamw", "betas": [0.9, 0.98]},
        learning_rate=1e-4,
        weight_decay=0.01,
        scheduler={"name": "linear", "warmup": 0.05},
        gradient_clip_val=1.0,
    )

    @cached_property
    def keys(self) -> PretrainedKeys:
        keys: PretrainedKeys = make(MODELS, self.model)
        return keys

    @cached_property
    def _head(self) -> Any:
        """The encoder has its own output layer, and takes only its loss from the head."""
        return make(HEADS, self.head, [torch.Generator()], 1, 1)

    def check(self) -> None:
        head, fixed = HEADS[self.head.name], ("forward", "output_size", "probabilities", "emit")
        is_binary = all(getattr(head, own, None) is getattr(BinaryHead, own) for own in fixed)
        if not is_binary or len(list(self._head.parameters())) > 2:
            raise InputError(
                "model=pretrained needs head=binary, or a BinaryHead that changes only its losses."
            )

    def stacks(self) -> bool:
        return False

    def data_needs(self, seed: int) -> DataNeeds:
        # Seeds that start from the same weights would otherwise differ only in their dropout.
        share = self.keys.rate_share
        return DataNeeds(self.keys.tree_pass, by_length=True, seed=seed, rate_share=share)

    def unused_keys(self) -> list[str]:
        return ["embedding"] if self.keys.tree_pass else ["embedding", "memory_size"]

    def check_sources(self) -> None:
        self._earlier(self._base())

    def checksums(self) -> dict[str, Callable[[], str]]:
        def of_encoder() -> str:
            folder = Path(self.keys.encoder).expanduser()
            return file_checksum(folder) if folder.is_dir() else self._base().revision

        if self.start_from == FROM_PARSER:
            return {"model.encoder": of_encoder, "start_from": lambda: parser_checksum(PACKAGED)}
        return {"model.encoder": of_encoder} | super().checksums()

    def build(self, data: TreeDataModule, seeds: Sequence[int]) -> "PretrainedNetwork":
        from treeprune.models.pretrained.network import Design, PretrainedNetwork
        from treeprune.models.pretrained.tuning import inherit

        keys, train = self.keys, data.read().train
        annotators = (str(example.annotator) for example in train)
        design = Design(
            base_model=self._base(),
            window=keys.window,
            annotators=tuple(dict.fromkeys(annotators)) if keys.by_annotator else (),
            reads_rate=keys.rate_share > 0,
        )
        earlier = self._earlier(design.base_model)
        if keys.tree_pass:
            tags = sorted({tag for example in train for tag in example.tree.tags()})
            design = replace(design, tree_size=self.memory_size, tags=tuple(tags))
            if earlier and earlier.design.tree_size == design.tree_size:
                design = replace(design, tags=earlier.design.tags)
        network = PretrainedNetwork(design, seeds[0])
        start: dict[str, Tensor] = {}
        if earlier:
            inherit(network, earlier)
            start = earlier.encoder.state_dict()
        elif self.start_from:
            start = _as_the_parser_tuned(network.encoder.state_dict())
        return self._tunable(network, start, seeds[0])

    def describe(self, network: "PretrainedNetwork") -> dict[str, Any]:
        return asdict(network.design) | {
            "untouched": sorted(network.untouched),
            "encoder": self.keys.encoder,
        }

    def rebuild(self, description: dict[str, Any], seeds: Sequence[int]) -> "PretrainedNetwork":
        from treeprune.models.pretrained.network import PretrainedNetwork
        from treeprune.models.pretrained.storage import read_design

        design, keys = read_design(description), self.keys
        stored = design.window, design.tree_size, design.reads_rate, description["encoder"]
        size = self.memory_size if keys.tree_pass else None
        if stored != (keys.window, size, keys.rate_share > 0, keys.encoder):
            raise InputError(
                "This checkpoint has another encoder, window, tree pass or rate_share. Use its own."
            )
        network = self._tunable(PretrainedNetwork(design), {}, seeds[0])
        network.untouched = set(description["untouched"])
        for name, parameter in network.named_parameters():
            parameter.requires_grad_(name not in network.untouched)
        return network

    def parameter_groups(self, network: "PretrainedNetwork") -> dict[float, list[Tensor]]:
        groups: dict[float, list[Tensor]] = {1: [], NEW_WEIGHTS_RATE: []}
        for name, parameter in network.named_parameters():
            if name not in network.untouched:
                is_pretrained = name.startswith("encoder.") and "lora_" not in name
                groups[1 if is_pretrained else NEW_WEIGHTS_RATE].append(parameter)
        return groups

    def losses(
        self, network: "PretrainedNetwork", inputs: Any, outputs: Tensor, keep: Tensor
    ) -> Tensor:
        losses: Tensor = self._head.to(outputs.device).losses(outputs, None, keep, None)
        return losses

    def _base(self) -> BaseModel:
        from treeprune.models.pretrained.base import pin

        return pin(self.keys.encoder, self.keys.revision)

    def _tunable(
        self, network: "PretrainedNetwork", start: dict[str, Tensor], seed: int
    ) -> "PretrainedNetwork":
        from treeprune.models.pretrained.tuning import prepare_tuning

        rank, tables = self.keys.rank, self.keys.tune_embeddings
        prepare_tuning(network, start, rank=rank, tune_embeddings=tables, seed=seed)
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = self.keys.dropout
        return network.train()

    def _earlier(self, base: BaseModel) -> "PretrainedNetwork | None":
        from treeprune.models.pretrained.base import parser_base
        from treeprune.models.pretrained.network import PretrainedNetwork

        earlier, tuned = None, parser_base() if self.start_from else base
        if self.start_from not in (None, FROM_PARSER):
            found = load_model(locate_model(str(self.start_from)))
            if not isinstance(found, PretrainedNetwork):
                raise self.cannot_start("is no pretrained encoder. Choose its model")
            earlier, tuned = found, found.design.base_model
        if tuned != base:
            keys = f"model.encoder={tuned.name} model.revision={tuned.revision}"
            raise self.cannot_start(f"tuned another encoder. Pass {keys}")
        return earlier


def _as_the_parser_tuned(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    stored, _ = read_weights(locate_parser(PACKAGED))
    adapter = {name: tensor for name, tensor in stored.items() if name.startswith(ENCODER_PREFIX)}
    tuned = {ENCODER_PREFIX + name: weight.clone() for name, weight in weights.items()}
    merge_weights(tuned.items(), adapter, encoder=ENCODER_PREFIX)
    return {name.removeprefix(ENCODER_PREFIX): weight for name, weight in tuned.items()}


@register("family", "pretrained")
class PretrainedFamily(NeuralFamily):
    builder = PretrainedBuilder
    defaults = PretrainedBuilder.defaults
