"""Adapt benepar's ChartParser to transformers 5, and score its spans faster."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from benepar import nkutil
    from benepar.parse_chart import ChartParser as ChartParser


def _with_special_tokens(tokenizer: Any, ids: list[int]) -> list[int]:
    """Add the start and stop tokens. benepar calls this method, which transformers 5 dropped."""
    probe = tokenizer("a", return_special_tokens_mask=True)
    ordinary = [n for n, special in enumerate(probe["special_tokens_mask"]) if not special]
    return [*probe["input_ids"][: ordinary[0]], *ids, *probe["input_ids"][ordinary[-1] + 1 :]]


if not hasattr(transformers.PreTrainedTokenizerBase, "build_inputs_with_special_tokens"):
    setattr(  # noqa: B010
        transformers.PreTrainedTokenizerBase,
        "build_inputs_with_special_tokens",
        _with_special_tokens,
    )


def span_indices(words: int) -> Tensor:
    """Return each span's first and last word, [2, spans].

    Spans are ordered by their last word, so those of a shorter sentence are a prefix.
    """
    return torch.tril_indices(words, words).flip(0)


def score_spans(parser: ChartParser, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """Return label scores [sentences, spans, labels] and tag scores [sentences, words, tags].

    Spans are in the order of `span_indices`. "No label" scores 0, and is left out.
    """
    first, last = span_indices(batch["valid_token_mask"].shape[1] - 2).to(parser.device)
    if parser.encoder is not None:
        charts, tags = parser(batch)
        return charts[:, first, last, 1:], tags[:, 1:-1]

    # This equals parser(batch), but scores half as many spans. It also applies the first span layer
    # to the fenceposts before they are subtracted, so once per word instead of once per span.
    inputs = {name: batch[name].to(parser.device) for name in ("input_ids", "attention_mask")}
    states = parser.pretrained_model(**inputs).last_hidden_state
    positions = batch["words_from_tokens"].clamp(min=0).to(parser.device)
    words = parser.project_pretrained(states.take_along_dim(positions[..., None], dim=1))
    half = parser.d_model // 2
    fenceposts = torch.cat([words[:, :-1, :half], words[:, 1:, half:]], dim=-1)
    layer = parser.f_label[0]
    mapped = fenceposts @ layer.weight.T
    spans = (mapped + layer.bias).index_select(1, last + 1) - mapped.index_select(1, first)
    return parser.f_label[1:](spans), parser.f_tag(words[:, 1:-1])


def new_parser(
    encoder: str, *, tags: Sequence[str], labels: Sequence[str], width: int
) -> ChartParser:
    """Put new heads on the encoder in a local folder. labels[0] is the empty label."""
    settings = nkutil.HParams(
        use_pretrained=True,
        pretrained_model=encoder,
        use_chars_lstm=False,
        use_encoder=False,
        predict_tags=True,
        force_root_constituent=True,
        d_model=2 * width,
        d_label_hidden=width,
        d_tag_hidden=width // 2,
        tag_loss_scale=1.0,
    )
    bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    parser = ChartParser(
        {tag: n for n, tag in enumerate(tags)},
        {label: n for n, label in enumerate(labels)},
        None,
        settings,
    )
    if bars:
        transformers.logging.enable_progress_bar()  # type: ignore[no-untyped-call]
    parser.pretrained_model.pooler = None
    return parser
