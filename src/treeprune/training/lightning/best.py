"""The callback that stops each seed on its own, and gives it back its best weights."""

import math
from dataclasses import asdict
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from treeprune.errors import InputError, TreepruneError, unknown_name
from treeprune.evaluation.metrics import STANDARD_METRICS
from treeprune.keys import Count, check_values
from treeprune.training.lightning.curves import Curve
from treeprune.training.lightning.module import CompressionModule


class BestPerSeed(Callback):
    """Stop each seed of a `CompressionModule` when it stalls, and end with its best weights.

    Training ends when all seeds have stopped, or with an error at a loss that is not finite.

    Args:
        select_by: the validation metric to maximise. "last" keeps the last weights.
        patience: a seed stops after so many validations without a better one; None never stops.
    """

    def __init__(self, select_by: str = "t", patience: int | None = 15) -> None:
        check_values(Count | None, patience=patience)
        self.select_by, self.patience = select_by.removeprefix("validation/"), patience
        self.curves: list[Curve] = []
        self._weights: dict[str, Tensor] = {}
        self._validated_at = 0

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if not isinstance(pl_module, CompressionModule):
            raise InputError("BestPerSeed needs a CompressionModule.")
        self._module = pl_module
        if self.select_by not in (
            known := [*STANDARD_METRICS, *pl_module.hparams["metrics"], "last"]
        ):
            raise unknown_name("select_by", self.select_by, known)
        if stage == "fit":
            self.curves = [Curve(seed, select_by=self.select_by) for seed in pl_module.seeds]
            self._weights, pl_module.select_by = {}, self.select_by

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._stop_stalled_seeds(trainer)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.sanity_checking or trainer.state.fn != "fit":
            return
        module, losses = self._module, self._module.train_losses()
        batches = trainer.fit_loop.epoch_loop.batch_progress.current.completed
        share = batches / trainer.num_training_batches
        for position, curve in enumerate(self.curves):
            if curve.seed not in module.running_seeds or curve.seed not in losses:
                continue
            metrics = module.validation_results[curve.seed]
            if not math.isfinite(losses[curve.seed] + metrics["loss"]):
                raise TreepruneError(
                    f"The loss of seed {curve.seed} is not finite in epoch "
                    f"{trainer.current_epoch + 1}. Try a lower optimizer.learning_rate"
                    f"{', in another output_dir' * (trainer.current_epoch > 0)}."
                )
            curve.epochs.append(trainer.current_epoch + (1 if share >= 1 else share))
            curve.train_losses.append(losses[curve.seed])
            curve.validations.append(metrics)
            if self.select_by != "last" and curve.best == len(curve.validations) - 1:
                self._remember(position)
        self._validated_at = trainer.global_step
        self._stop_stalled_seeds(trainer)

    def on_fit_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        module = self._module
        module.network.load_state_dict(self._weights, strict=False)
        module.running_seeds = list(module.seeds)
        module.validation_results |= {
            curve.seed: curve.validations[curve.best] for curve in self.curves if curve.validations
        }

    def has_validated_weights(self, trainer: Trainer) -> bool:
        """Say whether the weights that training ended with are those of a validation."""
        return bool(self._weights) or 0 < self._validated_at == trainer.global_step

    def state_dict(self) -> dict[str, Any]:
        curves = [asdict(curve) for curve in self.curves]
        return {"curves": curves, "weights": self._weights, "validated_at": self._validated_at}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.curves = [Curve(**curve) for curve in state_dict["curves"]]
        self._weights, self._validated_at = state_dict["weights"], state_dict["validated_at"]

    def _stop_stalled_seeds(self, trainer: Trainer) -> None:
        epochs = max((curve.epochs[-1] for curve in self.curves if curve.epochs), default=0)
        if epochs < (trainer.min_epochs or 0) or trainer.global_step < (trainer.min_steps or 0):
            return
        if running := [c.seed for c in self.curves if not c.has_stalled(self.patience)]:
            self._module.running_seeds = running
        else:
            trainer.should_stop = True

    @torch.inference_mode(False)
    def _remember(self, position: int) -> None:
        network = self._module.network
        frozen = {name for name, p in network.named_parameters() if not p.requires_grad}
        if len(self.curves) == 1:
            # Buffers count too: an ordinary layer may keep running statistics.
            state = network.state_dict()
            self._weights = {name: state[name].clone() for name in state if name not in frozen}
            return
        for name, parameter in network.named_parameters():
            if name not in self._weights:
                self._weights[name] = parameter.detach().clone()
            self._weights[name][position] = parameter.detach()[position]
