"""Check the module's arguments, and spell them as the plain values that a checkpoint can hold."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from treeprune.errors import InputError
from treeprune.keys import Count, Named, NonNegative, Positive, Seed, check_values, choose
from treeprune.registry import EMBEDDINGS, FAMILIES, HEADS, METRICS, MODELS
from treeprune.training.lightning.builder import Builder
from treeprune.training.lightning.optimizers import as_section


def family_of(model: str) -> Any:
    if not (family := getattr(MODELS[model], "family", None)):
        raise InputError(f'The model "{model}" must be a subclass of treeprune.Encoder.')
    return FAMILIES[family]


def checked_metrics(metrics: Sequence[str] | Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the keys of each plugin metric. Ours are always measured."""
    names = [metrics] if isinstance(metrics, str) else metrics
    given = names if isinstance(names, Mapping) else dict.fromkeys(names)
    return {
        name: choose(METRICS, {"name": name, **(keys or {})}, section=f"metrics.{name}").keys
        for name, keys in given.items()
        if name not in (*METRICS.built_in, "t")
    }


def checked_arguments(
    *,
    model: Named,
    head: Named,
    memory_size: int,
    seed: int,
    seeds: int | Sequence[int],
    embedding: Named,
    learning_rate: float | None,
    weight_decay: float | None,
    optimizer: Named,
    scheduler: Named,
    metrics: Sequence[str] | Mapping[str, Any],
    start_from: str | os.PathLike[str] | None,
    compiled: bool,
    cuda_graphs: bool,
) -> tuple[Builder[Any], dict[str, Any]]:
    """Return the network's builder, and the arguments with every default filled in."""
    check_values(Count, memory_size=memory_size, seeds=seeds if isinstance(seeds, int) else 1)
    numbers = list(range(seed, seed + seeds) if isinstance(seeds, int) else map(int, seeds))
    check_values(list[Seed], seeds=numbers)
    if not numbers or len(set(numbers)) < len(numbers):
        raise InputError(f"seeds={numbers} is impossible: give one or more, each once.")
    choices = choose(MODELS, model), choose(HEADS, head), choose(EMBEDDINGS, embedding)
    if not (kind := getattr(family_of(choices[0].name), "builder", None)):
        raise InputError(f"model={choices[0].name} is no network. Fit it with `treeprune train`.")
    start = None if start_from is None else os.fspath(start_from)
    builder: Builder[Any] = kind(*choices, memory_size, start)
    builder.check()
    if len(numbers) > 1 and not builder.stacks():
        raise InputError(
            f"model={builder.model.name} with head={builder.head.name} trains one seed at a time. "
            "Make a module for each seed."
        )
    defaults = builder.defaults
    # The config's section for the optimiser holds these two as well.
    optimizer = as_section("optimizer", optimizer, defaults.optimizer)
    learning_rate = optimizer.pop("learning_rate", learning_rate)
    weight_decay = optimizer.pop("weight_decay", weight_decay)
    rate = defaults.learning_rate if learning_rate is None else learning_rate
    decay = defaults.weight_decay if weight_decay is None else weight_decay
    check_values(Positive, learning_rate=rate)
    check_values(NonNegative, weight_decay=decay)
    schedule = as_section("scheduler", scheduler, defaults.scheduler)
    is_constant = schedule.get("name") == "none" and not defaults.gradient_clip_val
    if cuda_graphs and (builder.model.keys["dropout"] or not is_constant):
        raise InputError(
            "trainer.cuda_graphs=true needs model.dropout=0 and a constant rate without clipping."
        )
    named = dict(zip(("model", "head", "embedding"), choices, strict=True))
    arguments = {
        # A name stands alone where it says all, as users look it up in `hparams`.
        role: choice.name if isinstance(given, str) else choice.section()
        for (role, choice), given in zip(named.items(), (model, head, embedding), strict=True)
    } | {
        "memory_size": memory_size,
        "seed": numbers[0],
        "seeds": numbers,
        "learning_rate": rate,
        "weight_decay": decay,
        "optimizer": optimizer,
        "scheduler": schedule,
        "metrics": checked_metrics(metrics),
        "start_from": start,
        "compiled": compiled,
        "cuda_graphs": cuda_graphs,
    }
    try:
        return builder, json.loads(json.dumps(arguments))
    except TypeError as error:
        raise InputError(f"The module's arguments must be plain values ({error}).") from error
