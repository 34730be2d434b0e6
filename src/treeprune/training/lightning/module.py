"""The LightningModule: one network, for one seed or a stack of them."""

import json
import os
import uuid
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim import Optimizer

from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.metrics import find_metrics, selection_key
from treeprune.evaluation.predictions import compare_all
from treeprune.keys import Named
from treeprune.models.scorer import Scorer
from treeprune.models.storage import save_model
from treeprune.training.lightning.arguments import checked_arguments
from treeprune.training.lightning.batches import DataNeeds, ExampleBatch, ProcessShare
from treeprune.training.lightning.builder import Step
from treeprune.training.lightning.data import TreeDataModule
from treeprune.training.lightning.graphs import StepGraphs, check_graphs
from treeprune.training.lightning.optimizers import (
    clip_each_seed,
    keeps_seeds_apart,
)
from treeprune.training.lightning.schedules import Plateaus, optimizer_and_schedule
from treeprune.training.lightning.tally import Tally, logged_values

FORMAT_VERSION = 1
"""The version of what a state dict holds beside the weights."""


class CompressionModule(LightningModule):
    """A neural sentence compressor, for any Lightning Trainer.

    Its network is built from the first `TreeDataModule` that it meets. It logs `train/loss`,
    `validation/METRIC` and `test/METRIC` as means over its seeds, and each seed's as `seed_N/…`.

    `model`, `head`, `embedding`, `optimizer` and `scheduler` each take a name, or that section of
    the config as a dict, such as `head={"name": "focal", "gamma": 3}`.

    Args:
        memory_size: the LSTM's units.
        seed: the first seed, if `seeds` is a count.
        seeds: the seeds to train side by side, or how many.
        learning_rate, weight_decay: None takes the model's default, as "auto" does.
        metrics: plugin metrics to log too: their names, or a dict of each one's keys.
        start_from: the run or model whose weights to begin with.
        compiled: False takes the plain PyTorch path on a CPU.
        cuda_graphs: replay whole steps from CUDA graphs.
    """

    network: Scorer

    def __init__(
        self,
        model: Named = "td_tree_lstm",
        head: Named = "binary",
        *,
        memory_size: int = 250,
        seed: int = 0,
        seeds: int | Sequence[int] = 1,
        embedding: Named = "word2vec",
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        optimizer: Named = "auto",
        scheduler: Named = "auto",
        metrics: Sequence[str] | Mapping[str, Mapping[str, Any]] = (),
        start_from: str | os.PathLike[str] | None = None,
        compiled: bool = True,
        cuda_graphs: bool = False,
    ) -> None:
        given = {
            name: value for name, value in locals().items() if name not in ("self", "__class__")
        }
        super().__init__()
        self.builder, arguments = checked_arguments(**given)
        # A subclass's own arguments are collected first. Ours then get their checked values.
        self.save_hyperparameters()
        self.save_hyperparameters({**self.hparams, **arguments})
        self.seeds: list[int] = arguments["seeds"]
        self.running_seeds = list(self.seeds)
        """The seeds that still train. A callback may take some out."""
        self.validation_results: dict[int, dict[str, float]] = {}
        """Each seed's metrics at its latest validation."""
        self.select_by = "t"
        """The validation metric by which `save` chooses a seed."""
        self.automatic_optimization = not cuda_graphs
        self.plateaus: Plateaus | None = None
        self._resumed_plateaus: Mapping[int, Any] = {}
        self._opening: int | None = None
        self._network_id: str | None = None
        self._graphs: dict[tuple[int, ...], StepGraphs] = {}
        self._training, self._evaluation = Tally(), Tally()

    def data_needs(self) -> DataNeeds:
        return self.builder.data_needs(self.seeds[0])

    def build(self, data: TreeDataModule) -> None:
        """Make the network for a corpus, unless there is one. A Trainer does this by itself."""
        data.serve(self.data_needs())
        if not self._network_id:
            with torch.inference_mode(False):
                self._adopt(self.builder.build(data, self.seeds), data.read().opening)

    def setup(self, stage: str) -> None:
        if isinstance(data := getattr(self.trainer, "datamodule", None), TreeDataModule):
            self.build(data)
        self._check_built()
        self.running_seeds = list(self.seeds)

    def get_extra_state(self) -> Tensor:
        """Describe the network, so that a state dict can be loaded without the corpus."""
        described = self.builder.describe(self.network) if self._network_id else None
        state = {
            "format_version": FORMAT_VERSION,
            "network": described,
            "opening": self._opening,
            "seeds": self.seeds,
        }
        return torch.frombuffer(bytearray(json.dumps(state).encode()), dtype=torch.uint8)

    def set_extra_state(self, state: Tensor) -> None:
        if self._network_id and state.cpu().equal(self.get_extra_state()):
            return
        stored = json.loads(state.cpu().numpy().tobytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError("This checkpoint is from a newer treeprune. Upgrade treeprune.")
        if stored["seeds"] != self.seeds:
            raise InputError(
                f"This checkpoint has the seeds {stored['seeds']}. Load it with those, and take "
                "one out with save(folder, seed=N)."
            )
        if stored["network"]:
            with torch.inference_mode(False):
                self._adopt(self.builder.rebuild(stored["network"], self.seeds), stored["opening"])

    def _adopt(self, network: Scorer, opening: int | None) -> None:
        self.network, self._opening, self._network_id = network, opening, uuid.uuid4().hex

    def _check_built(self) -> None:
        if not self._network_id:
            raise InputError(
                "This module has no network yet. Give the Trainer a TreeDataModule, or call "
                "module.build(data) first."
            )

    def save(self, folder: str | os.PathLike[str], *, seed: int | None = None) -> None:
        """Write one seed's model for `Compressor.load`: by default the best on validation."""
        self._check_built()
        results = self.validation_results
        if seed is None:
            best = max(
                results, key=lambda s: selection_key(results[s], self.select_by), default=None
            )
            seed = self.seeds[0] if best is None else best
        elif seed not in self.seeds:
            raise unknown_name("seed", str(seed), map(str, self.seeds))
        if self._trainer is None or self.trainer.is_global_zero:
            position = self.seeds.index(seed)
            path = Path(folder).expanduser()
            save_model(path, self.network, position=position, opening=self._opening)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["validation_results"] = dict(self.validation_results)
        checkpoint["plateaus"] = self.plateaus.state_dict() if self.plateaus else {}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.validation_results = dict(checkpoint["validation_results"])
        self._resumed_plateaus = checkpoint["plateaus"]

    def can_stack(self) -> bool:
        """Say whether several seeds would train in this module as each does alone."""
        return self.builder.stacks() and keeps_seeds_apart(self.hparams["optimizer"])

    def configure_optimizers(self) -> Any:
        if len(self.seeds) > 1 and not self.can_stack():
            raise InputError("This optimizer would mix the seeds. Make a module for each seed.")
        optimizer, schedule = optimizer_and_schedule(
            self.hparams,
            self.builder.parameter_groups(self.network),
            lambda: max(1, self.trainer.estimated_stepping_batches),
            # A fused step unscales float16 gradients itself, which is too late for clipping.
            fused=self.trainer.precision != "16-mixed",
        )
        self.plateaus = schedule if isinstance(schedule, Plateaus) else None
        if self.plateaus:
            self.plateaus.load_state_dict(self._resumed_plateaus)
        self._resumed_plateaus = {}
        is_lightnings = isinstance(schedule, dict)
        return {"optimizer": optimizer, "lr_scheduler": schedule} if is_lightnings else optimizer

    def configure_gradient_clipping(
        self,
        optimizer: Optimizer,
        gradient_clip_val: float | None = None,
        gradient_clip_algorithm: str | None = None,
    ) -> None:
        """Clip each seed by its own norm, so that the seeds beside it don't change its steps."""
        most = gradient_clip_val
        if not (most := self.builder.defaults.gradient_clip_val if most is None else most):
            return
        if gradient_clip_algorithm == "value":
            torch.nn.utils.clip_grad_value_(self.parameters(), most)
        elif self.builder.stacks():
            clip_each_seed(list(self.parameters()), len(self.seeds), most)
        else:
            torch.nn.utils.clip_grad_norm_(self.parameters(), most, foreach=True)

    def forward(self, batch: ExampleBatch) -> Tensor:
        """Return the head's outputs for every seed: [seeds, words, output size]."""
        return self._outputs(self._share(batch), self.seeds)

    def on_fit_start(self) -> None:
        compiled, precision = self.hparams["compiled"], str(self.trainer.precision)
        self.builder.choose_path(self.network, compiled=compiled, precision=precision)
        self._graphs = {}
        if self.hparams["cuda_graphs"]:
            check_graphs(self.trainer)

    def on_fit_end(self) -> None:
        """Testing takes the plain path, so that it gives exactly what the saved model will."""
        self.builder.choose_path(self.network, compiled=False, precision="32-true")

    def on_train_epoch_start(self) -> None:
        self._training = Tally()

    def training_step(self, batch: ExampleBatch, batch_idx: int) -> Tensor | None:
        share, seeds = self._share(batch), self.running_seeds
        if self.hparams["cuda_graphs"]:
            graphs = self._graphs.get(tuple(seeds)) or StepGraphs()
            self._graphs = {tuple(seeds): graphs}
            self._training.add(seeds, graphs.run(share, lambda: self._whole_step(share)))
            return None
        step = Step(self.current_epoch, batch_idx, self.global_rank)
        with step.seeding(seeds[0], self.network.device):
            losses = self._losses(share, self._outputs(share, seeds, step)) * share.weight
        self._training.add(seeds, losses)
        # DDP averages the processes' gradients, and these shares of one batch must add up.
        loss = losses.sum() * (processes := self.trainer.world_size)
        self.log("train/step_loss", loss / len(seeds), prog_bar=True, batch_size=len(batch))
        if processes > 1:
            # DDP waits for a gradient of every parameter, also of those that a model leaves unused.
            loss = loss + 0 * sum(p.flatten()[:1].sum() for p in self.parameters())
        return loss

    def train_losses(self) -> dict[int, float]:
        """Return each seed's mean loss so far in this epoch. All processes must call it."""
        return self._training.means(self.trainer.world_size)

    def on_train_epoch_end(self) -> None:
        self._log_seeds("train", {s: {"loss": loss} for s, loss in self.train_losses().items()})

    def validation_step(self, batch: ExampleBatch, batch_idx: int) -> None:
        self._evaluate(batch, self.running_seeds)

    def on_validation_epoch_end(self) -> None:
        results = self._finish_evaluation()
        if self.trainer.sanity_checking:
            return
        self.validation_results |= results
        # A seed that has stopped still counts in the means, with its last values.
        self._log_seeds("validation", results, self.validation_results.values())
        if self.plateaus and self.trainer.state.fn == "fit":
            self.plateaus.observe(results)
            rates = self.plateaus.rates()
            self._log_seeds("train", {seed: {"learning_rate": rates[seed]} for seed in results})

    def test_step(self, batch: ExampleBatch, batch_idx: int) -> None:
        self._evaluate(batch, self.seeds)

    def on_test_epoch_end(self) -> None:
        self._log_seeds("test", self._finish_evaluation())

    def predict_step(self, batch: ExampleBatch, batch_idx: int = 0) -> list[dict[str, Any]]:
        """Return a row for each seed and sentence. Under DDP each process returns its own."""
        share = self._share(batch)
        answers = self.network.read(share.inputs, self._outputs(share, self.seeds))
        return [
            {"id": example.id, "seed": seed, "text": " ".join(example.source)}
            | {"compression": " ".join(own.words)}
            | {"keep": own.keep, "probabilities": own.probabilities}
            for seed, predictions in zip(self.seeds, answers, strict=True)
            for example, own in zip(share.examples, predictions, strict=False)
        ]

    def _share(self, batch: ExampleBatch) -> ProcessShare:
        self._check_built()
        rank, processes = (self.global_rank, self.trainer.world_size) if self._trainer else (0, 1)
        return batch.share(self.network, self._network_id, rank, processes)

    def _outputs(self, share: ProcessShare, seeds: list[int], step: Step | None = None) -> Tensor:
        positions = [self.seeds.index(seed) for seed in seeds]
        outputs = self.builder.outputs(self.network, share.inputs, seeds, positions, step)
        # Half precision would round losses, and make probabilities tie.
        return outputs.to(torch.promote_types(outputs.dtype, torch.float32))

    def _losses(self, share: ProcessShare, outputs: Tensor) -> Tensor:
        """Return each seed's loss, summed over the words."""
        losses = self.builder.losses(self.network, share.inputs, outputs, share.keep)
        if losses.shape != outputs.shape[:2]:
            raise InputError(
                f"The head's losses must be [seeds, words], here {list(outputs.shape[:2])}, and "
                f"are {list(losses.shape)}. Leave them unreduced."
            )
        return losses.sum(dim=1)

    def _whole_step(self, share: ProcessShare) -> Tensor:
        optimizer = self.trainer.optimizers[0]
        optimizer.zero_grad()
        losses = self._losses(share, self._outputs(share, self.running_seeds)) * share.weight
        losses.sum().backward()
        optimizer.step()
        return losses.detach()

    def _evaluate(self, batch: ExampleBatch, seeds: list[int]) -> None:
        share = self._share(batch)
        if share.examples:
            outputs = self._outputs(share, seeds)
            answers = self.network.read(share.inputs, outputs)
            comparisons = (compare_all(self.network, share.examples, own) for own in answers)
            self._evaluation.add(seeds, self._losses(share, outputs), comparisons)

    def _finish_evaluation(self) -> dict[int, dict[str, float]]:
        tally, self._evaluation = self._evaluation, Tally()
        return tally.metrics(self.trainer.world_size, find_metrics(self.hparams["metrics"]))

    def _log_seeds(
        self,
        split: str,
        results: Mapping[int, Mapping[str, float]],
        averaged: Iterable[Mapping[str, float]] = (),
    ) -> None:
        values = logged_values(split, results, list(averaged) or list(results.values()))
        # Every process holds the same values. Their maximum tells Lightning so, and changes none.
        self.log_dict(values, sync_dist=True, reduce_fx="max", batch_size=1)
