"""Learning-rate schedules: by the share of training that is done, on plateaus, or by `_target_`."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim import SGD, Optimizer
from torch.optim.lr_scheduler import LambdaLR, ReduceLROnPlateau

from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.metrics import STANDARD_METRICS
from treeprune.keys import Share, check_values
from treeprune.training.lightning.optimizers import (
    TARGET,
    build_optimizer,
    check_arguments,
    keywords,
    locate,
)

_DECAYS: dict[str, Callable[[float], float]] = {
    "linear": lambda done: 1 - done,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
}
PLATEAU_DEFAULTS = {"factor": 0.5, "patience": 2}


def rate_factor(decay: str, done: float, warmup: float) -> float:
    """Rise from 0 over the first `warmup` share of training, and fall to 0 at its end."""
    falling = _DECAYS[decay](min(done, 1))
    return min(done / warmup, falling) if warmup else falling


def optimizer_and_schedule(
    arguments: Mapping[str, Any],
    groups: Mapping[float, list[Tensor]],
    total_steps: Callable[[], float],
    *,
    fused: bool,
) -> tuple[Optimizer, "dict[str, Any] | Plateaus | None"]:
    """Make both as a module's arguments describe them."""
    optimizer = build_optimizer(
        arguments["optimizer"],
        groups,
        learning_rate=arguments["learning_rate"],
        weight_decay=arguments["weight_decay"],
        fused=fused,
        capturable=arguments["cuda_graphs"],
    )
    schedule = _schedule(arguments["scheduler"], optimizer, arguments["seeds"], total_steps)
    known = ["loss", *STANDARD_METRICS, *arguments["metrics"]]
    if isinstance(schedule, Plateaus) and schedule.monitor not in known:
        raise unknown_name("scheduler.monitor", schedule.monitor, known)
    return optimizer, schedule


def check_optimizer_and_schedule(arguments: Mapping[str, Any]) -> None:
    """Raise for a mistake in their keys, before there is a network."""
    parameter = torch.zeros(1, 1, requires_grad=True)
    optimizer_and_schedule(arguments, {1: [parameter]}, lambda: 1, fused=False)


def _schedule(
    section: Mapping[str, Any],
    optimizer: Optimizer,
    seeds: Sequence[int],
    total_steps: Callable[[], float],
) -> "dict[str, Any] | Plateaus | None":
    """Return Lightning's description of a scheduler, or the seeds' plateaus, or None."""
    name, own = section.get("name"), keywords(section)
    kind: Any = locate(section[TARGET], "scheduler") if TARGET in section else None
    try:
        if name == "plateau" or ReduceLROnPlateau in getattr(kind, "__mro__", ()):
            own = own if kind else PLATEAU_DEFAULTS | own
            return Plateaus(optimizer, seeds, kind or ReduceLROnPlateau, own)
        if TARGET in section:
            if (interval := own.pop("interval", "epoch")) not in ("epoch", "step"):
                raise unknown_name("scheduler.interval", interval, ["epoch", "step"])
            check_arguments(kind, own, "scheduler")
            return {"scheduler": kind(optimizer, **own), "interval": interval}
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"The scheduler refuses its keys: {error}.") from error
    if name == "none":
        check_arguments(lambda: None, own, "scheduler")
        return None
    if name not in _DECAYS:
        raise unknown_name("scheduler", str(name), ["auto", "none", "plateau", *_DECAYS])
    check_arguments(lambda warmup: None, own, "scheduler")
    warmup, total = own.get("warmup", 0.0), total_steps()
    check_values(Share, **{"scheduler.warmup": warmup})
    if math.isinf(total):
        raise InputError(
            f"scheduler={name} needs an end. Give the Trainer max_epochs or max_steps."
        )
    scheduler = LambdaLR(optimizer, lambda step: rate_factor(name, (step + 0.5) / total, warmup))
    return {"scheduler": scheduler, "interval": "step"}


class Plateaus:
    """Each seed has its own `ReduceLROnPlateau`, though all share one optimiser.

    A step is taken at the full rate, and each seed then keeps only its own share of the change.
    That is exact for every optimiser whose step is proportional to its rate.
    """

    def __init__(
        self, optimizer: Optimizer, seeds: Sequence[int], kind: Any, keys: Mapping[str, Any]
    ) -> None:
        own = dict(keys)
        self.monitor = str(own.pop("monitor", "loss")).removeprefix("validation/")
        check_arguments(kind, own, "scheduler")
        own.setdefault("mode", "min" if self.monitor == "loss" else "max")
        self._optimizer = optimizer
        self._full_rates = [group["lr"] for group in optimizer.param_groups]
        self._schedulers = {
            seed: kind(SGD([torch.zeros(1)], lr=self._full_rates[0]), **own) for seed in seeds
        }
        self._before: list[tuple[Tensor, Tensor]] = []
        optimizer.register_step_pre_hook(self._before_step)
        optimizer.register_step_post_hook(self._after_step)

    def rates(self) -> dict[int, float]:
        return {seed: own.optimizer.param_groups[0]["lr"] for seed, own in self._schedulers.items()}

    def observe(self, validation: Mapping[int, Mapping[str, float]]) -> None:
        for seed, metrics in validation.items():
            self._schedulers[seed].step(metrics[self.monitor])
        self._show_mean_rate()

    def state_dict(self) -> dict[int, Any]:
        rates = self.rates()
        return {seed: [rates[seed], own.state_dict()] for seed, own in self._schedulers.items()}

    def load_state_dict(self, state: Mapping[int, Any]) -> None:
        for seed, (rate, own) in state.items():
            self._schedulers[seed].optimizer.param_groups[0]["lr"] = rate
            self._schedulers[seed].load_state_dict(own)

    def _shares(self) -> list[float]:
        return [rate / self._full_rates[0] for rate in self.rates().values()]

    def _set_share(self, share: float) -> None:
        for group, rate in zip(self._optimizer.param_groups, self._full_rates, strict=True):
            group["lr"] = share * rate

    def _show_mean_rate(self) -> None:
        """Between steps the optimiser holds the mean rate, for `LearningRateMonitor` to read."""
        self._set_share(sum(self._shares()) / len(self._schedulers))

    def _before_step(self, *_: Any) -> None:
        self._set_share(1)
        if min(self._shares()) < 1:
            groups = self._optimizer.param_groups
            self._before = [(p, p.detach().clone()) for group in groups for p in group["params"]]

    @torch.no_grad()
    def _after_step(self, *_: Any) -> None:
        shares = self._shares()
        for parameter, before in self._before:
            shape = [-1, *[1] * (parameter.ndim - 1)] if parameter.ndim else []
            parameter.copy_(before.lerp_(parameter, parameter.new_tensor(shares).view(shape)))
        self._before = []
        self._show_mean_rate()
