"""Make an encoder quicker on a CPU, for inference only."""

from functools import partial

import torch
from torch import Tensor, nn

_TYPICAL_ROWS = 400


def pack_matrices(encoder: nn.Module) -> None:
    """Lay the encoder's matrices out once for oneDNN, not in every product."""
    if not next(encoder.parameters()).is_cpu or not torch.backends.mkldnn.is_available():
        return
    onednn = torch.ops.mkldnn
    for layer in encoder.modules():
        if isinstance(layer, nn.Linear):
            packed = onednn._reorder_linear_weight(layer.weight.detach(), _TYPICAL_ROWS)
            layer.forward = partial(_packed_linear, packed, layer.bias)  # type: ignore[method-assign]


def _packed_linear(packed: Tensor, bias: Tensor | None, inputs: Tensor) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")
    return result
