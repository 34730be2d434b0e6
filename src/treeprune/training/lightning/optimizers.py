"""Optimisers by name or `_target_`, and clipping that treats each seed of a stack alone."""

import inspect
import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, optim

from treeprune.errors import InputError, unknown_name
from treeprune.keys import Named
from treeprune.registry import allow_imports_from

TARGET = "_target_"
_SUPPLIED = ("params", "lr", "optimizer")
_NAMED = {"adam": optim.Adam, "adamw": optim.AdamW, "sgd": optim.SGD}
# These update each number from its own gradients alone, so stacked seeds don't affect one another.
_ELEMENTWISE = (
    *(optim.Adam, optim.AdamW, optim.SGD, optim.Adadelta, optim.Adagrad, optim.Adamax),
    *(optim.ASGD, optim.NAdam, optim.RAdam, optim.RMSprop, optim.Rprop),
)


def as_section(what: str, named: Named, default: Mapping[str, Any]) -> dict[str, Any]:
    """Spell an optimiser or a schedule as a dict. The name "auto" stands for the default."""
    if not isinstance(named, str | Mapping):
        raise InputError(
            f"{what}={named!r} is impossible: give a name, or a dict such as "
            f'{{"{TARGET}": "torch.optim.CLASS", KEY: VALUE}}.'
        )
    section = {"name": named} if isinstance(named, str) else dict(named)
    if TARGET in section:
        return {key: value for key, value in section.items() if key != "name"}
    if section.setdefault("name", "auto") == "auto":
        return {**default, **section, "name": default["name"]}
    return section


def locate(target: object, key: str) -> Any:
    """Import what a `_target_` names. Its module may lie in the working folder."""
    allow_imports_from(Path.cwd())
    try:
        return pkgutil.resolve_name(str(target))
    except Exception as error:  # The user's module may raise anything.
        raise InputError(
            f"Cannot import {key}.{TARGET}={target} ({type(error).__name__}: {error})."
        ) from error


def check_arguments(function: Any, given: Iterable[str], key: str) -> None:
    """Raise for a key that the function does not take."""
    parameters = inspect.signature(function).parameters
    if not any(own.kind is own.VAR_KEYWORD for own in parameters.values()):
        for name in [name for name in given if name not in parameters]:
            raise unknown_name(
                "key",
                f"{key}.{name}",
                [f"{key}.{own}" for own in parameters if own not in _SUPPLIED],
            )


def keywords(section: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in section.items() if key not in ("name", TARGET)}


def optimizer_class(section: Mapping[str, Any]) -> Any:
    if TARGET in section:
        return locate(section[TARGET], "optimizer")
    if section["name"] not in _NAMED:
        raise unknown_name("optimizer", section["name"], ["auto", *_NAMED])
    return _NAMED[section["name"]]


def keeps_seeds_apart(section: Mapping[str, Any]) -> bool:
    return optimizer_class(section) in _ELEMENTWISE


def build_optimizer(
    section: Mapping[str, Any],
    groups: Mapping[float, list[Tensor]],
    *,
    learning_rate: float,
    weight_decay: float,
    **if_taken: bool,
) -> optim.Optimizer:
    """`groups` are keyed by the factor on their rate. `if_taken` goes to our named optimisers."""
    kind, own = optimizer_class(section), keywords(section)
    if "lr" in own:
        raise InputError('Unknown key "optimizer.lr". Did you mean "optimizer.learning_rate"?')
    check_arguments(kind, own, "optimizer")
    taken = inspect.signature(kind).parameters
    if "weight_decay" in taken:
        own = {"weight_decay": weight_decay} | own
    if TARGET not in section and not own.get("foreach"):
        own = {key: value for key, value in if_taken.items() if key in taken} | own
    grouped = [
        {"params": some, "lr": pace * learning_rate} for pace, some in groups.items() if some
    ]
    try:
        optimizer: optim.Optimizer = kind(grouped, lr=learning_rate, **own)
    except (TypeError, ValueError) as error:
        raise InputError(f"The optimizer refuses its keys: {error}.") from error
    return optimizer


def gradient_norms(parameters: Iterable[Tensor], seeds: int) -> Tensor:
    """Return the norm of each seed's gradient: [seeds]."""
    gradients = [own.grad.reshape(seeds, -1) for own in parameters if own.grad is not None]
    norms: Tensor = torch.stack([own.norm(dim=1) for own in gradients]).norm(dim=0)
    return norms


def clip_each_seed(parameters: Sequence[Tensor], seeds: int, most: float) -> None:
    """Do `clip_grad_norm_` for each position of the parameters' leading axis."""
    factors = (most / (gradient_norms(parameters, seeds) + 1e-6)).clamp(max=1)
    for gradient in (own.grad for own in parameters if own.grad is not None):
        gradient.view(seeds, -1).mul_(factors[:, None])
