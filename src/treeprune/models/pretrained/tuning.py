"""What training changes in an encoder: whole matrices, or a low-rank adapter beside each."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from treeprune.files.adapters import add_adapter
from treeprune.models.pretrained.network import PretrainedNetwork


@torch.no_grad()
def prepare_tuning(
    network: PretrainedNetwork,
    start: Mapping[str, Tensor],
    *,
    rank: int | None,
    tune_embeddings: bool,
    seed: int,
) -> None:
    """Choose what trains, beginning at the encoder weights in `start`, which may be empty.

    With a rank, a matrix's change from the base model is cut to its best fit of that rank.
    """
    encoder = network.encoder
    tables = [module.weight for module in encoder.modules() if isinstance(module, nn.Embedding)]
    layers = {name: m for name, m in encoder.named_modules() if isinstance(m, nn.Linear)}
    adapted = {f"{name}.weight" for name in layers} if rank else set()
    for table in tables:
        table.requires_grad_(tune_embeddings)
    for name, parameter in encoder.named_parameters():
        if name in start and name not in adapted:
            # A table that an earlier run tuned has to be stored again.
            parameter.requires_grad_(parameter.requires_grad or not parameter.equal(start[name]))
            parameter.copy_(start[name])
    if rank:
        whole = [p for n, p in encoder.named_parameters() if p.requires_grad and n not in adapted]
        _adapt(encoder, layers, start, rank=rank, seed=seed)
        for parameter in whole:
            parameter.requires_grad_(True)
    network.untouched = {name for name, p in network.named_parameters() if not p.requires_grad}


def _adapt(
    encoder: Any,
    layers: Mapping[str, nn.Linear],
    start: Mapping[str, Tensor],
    *,
    rank: int,
    seed: int,
) -> None:
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        add_adapter(encoder, rank=rank, layers=list(layers))
    for name, layer in layers.items():
        change = start.get(f"{name}.weight", layer.weight) - layer.weight
        if change.any():
            u, s, v = torch.linalg.svd(change, full_matrices=False)
            lora, kept = encoder.get_submodule(name), min(rank, len(s))
            lora.lora_B["default"].weight[:, :kept] = (u * s)[:, :kept]
            lora.lora_A["default"].weight[:kept] = v[:kept]


@torch.no_grad()
def inherit(network: PretrainedNetwork, earlier: PretrainedNetwork) -> None:
    """Take over the layers outside the encoder that both networks have."""
    network.head.load_state_dict(earlier.head.state_dict())
    network.rate_vectors.copy_(earlier.rate_vectors)
    known = earlier.design.annotators
    for row, annotator in enumerate(network.design.annotators):
        if annotator in known:
            network.annotator_vectors[row] = earlier.annotator_vectors[known.index(annotator)]
    if network.tree and earlier.tree and network.design.tree_size == earlier.design.tree_size:
        network.tree.load_state_dict(earlier.tree.state_dict())
