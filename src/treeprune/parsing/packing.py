"""Make an encoder quicker on a CPU, for inference only."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from treeprune.parsing import integers

_TYPICAL_ROWS = 400
_ROW_STEP = 16
"""oneDNN builds and keeps a kernel for each shape, so rows come in few sizes."""


def pack_matrices(encoder: Any) -> None:
    """Lay the matrices out once for oneDNN, not in every product; in a BERT, skip padding too."""
    if not next(encoder.parameters()).is_cpu or not torch.backends.mkldnn.is_available():
        return
    config = encoder.config
    if config.model_type == "bert" and config.hidden_act == "gelu" and not config.is_decoder:
        encoder.forward = _UnpaddedBert(encoder)
        return
    for layer in encoder.modules():
        if isinstance(layer, nn.Linear):
            layer.forward = _packed(layer)  # type: ignore[assignment]


def _fastest(*layers: nn.Linear, gelu: bool = False) -> Callable[[Tensor], Tensor]:
    """Like `_packed`, for layers with a bias and rows that come in whole steps."""
    weight = torch.cat([layer.weight.detach() for layer in layers])
    if not integers.suits(weight):
        return _packed(*layers, gelu=gelu)
    linear = integers.IntegerLinear(weight, torch.cat([layer.bias.detach() for layer in layers]))
    return (lambda inputs: torch.ops.aten.gelu_(linear(inputs))) if gelu else linear


def _packed(*layers: nn.Linear, gelu: bool = False) -> Callable[[Tensor], Tensor]:
    """One product that gives all the layers' outputs, side by side."""
    onednn: Any = torch.ops.mkldnn
    weight = torch.cat([layer.weight.detach() for layer in layers])
    weight = onednn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    bias = None if layers[0].bias is None else torch.cat([layer.bias.detach() for layer in layers])
    after = ("gelu", [], "none") if gelu else ("none", list[float](), "")
    return lambda inputs: onednn._linear_pointwise(inputs, weight, bias, *after)


class _UnpaddedBert:
    """BertModel's forward pass, in which only attention sees padding. Padding's states are 0."""

    def __init__(self, model: Any) -> None:
        self.embeddings, self.heads = model.embeddings, model.config.num_attention_heads
        self.layers = [
            (
                _fastest(
                    *(getattr(layer.attention.self, name) for name in ("query", "key", "value"))
                ),
                _fastest(layer.attention.output.dense),
                layer.attention.output.LayerNorm,
                _fastest(layer.intermediate.dense, gelu=True),
                _fastest(layer.output.dense),
                layer.output.LayerNorm,
            )
            for layer in model.encoder.layer
        ]

    def __call__(
        self, input_ids: Tensor | None = None, *, attention_mask: Tensor, **inputs: Tensor
    ) -> SimpleNamespace:
        padded = self.embeddings(input_ids, **inputs)
        rows, columns, width = padded.shape
        is_real = attention_mask.flatten().bool()
        real, source = is_real.nonzero()[:, 0], (is_real.cumsum(0) - 1).clamp(min=0)
        real = torch.cat([real, real[-1:].expand(-len(real) % _ROW_STEP)])
        hidden = torch.zeros(rows, 1, 1, columns).masked_fill(~is_real.view(rows, 1, 1, -1), -1e9)
        states = padded.flatten(0, 1).index_select(0, real)
        for project, mix, first_norm, widen, narrow, second_norm in self.layers:
            parts = project(states).index_select(0, source).view(rows, columns, 3, self.heads, -1)
            query, key, value = parts.permute(2, 0, 3, 1, 4)
            scores = (query @ key.mT).mul_(query.shape[-1] ** -0.5).add_(hidden)
            seen = (scores.softmax(dim=-1) @ value).transpose(1, 2).reshape(-1, width)
            states = first_norm(mix(seen.index_select(0, real)).add_(states))
            states = second_norm(narrow(widen(states)).add_(states))
        whole = padded.new_zeros(rows * columns, width).index_copy_(0, real, states)
        return SimpleNamespace(last_hidden_state=whole.view_as(padded))
