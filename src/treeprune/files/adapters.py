"""Low-rank adapters: how they are added for training, stored, and merged on loading.

An adapted matrix NAME is stored as NAME.up and NAME.down, and equals its base plus up @ down.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

_STORED_NAMES = {
    "lora_A.default.weight": "weight.down",
    "lora_B.default.weight": "weight.up",
    "base_layer.": "",
}


def add_adapter(encoder: Any, *, rank: int, layers: list[str] | str = "all-linear") -> None:
    """Freeze the encoder, and give each of the layers a trainable adapter."""
    from peft import LoraConfig, inject_adapter_in_model

    # With alpha equal to the rank, no further scale enters the sum.
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules=layers), encoder)


def with_stored_names(parameters: Iterable[tuple[str, Tensor]]) -> dict[str, Tensor]:
    weights = {}
    for name, parameter in parameters:
        for in_training, stored in _STORED_NAMES.items():
            name = name.replace(in_training, stored)
        weights[name] = parameter.detach()
    return weights


@torch.no_grad()
def merge_weights(
    parameters: Iterable[tuple[str, Tensor]], stored: Mapping[str, Tensor], *, encoder: str
) -> set[str]:
    """Add stored adapters to the parameters, and copy stored whole weights over them.

    Only parameters whose names start with `encoder` may be absent. Their names are returned.
    """
    left, untouched = {name: tensor.float() for name, tensor in stored.items()}, set()
    for name, parameter in parameters:
        if f"{name}.up" in left:
            parameter += left.pop(f"{name}.up") @ left.pop(f"{name}.down")
        elif name in left or not name.startswith(encoder):
            parameter.copy_(left.pop(name).reshape(parameter.shape))
        else:
            untouched.add(name)
    if left:
        raise ValueError(f"{next(iter(left))} fits no part of the encoder")
    return untouched
