"""Fit any network with `CompressionModule`: a stack of seeds at a time, each then tested."""

import json
import logging
import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from pytorch_lightning import Callback, Trainer
from torch import Tensor

from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.metrics import STANDARD_METRICS, selection_key
from treeprune.evaluation.predictions import predict_examples
from treeprune.evaluation.thresholds import log_odds, tuned_threshold
from treeprune.models.neural.vocabulary import Embedding
from treeprune.models.storage import load_model
from treeprune.registry import HEADS
from treeprune.runs.folder import SeedResult, checkpoint_path, seed_folder
from treeprune.training.families.compressors import CompressorFamily, Task, path_checksums
from treeprune.training.lightning.best import BestPerSeed
from treeprune.training.lightning.builder import Builder
from treeprune.training.lightning.checkpoint import Resumable
from treeprune.training.lightning.curves import Curve
from treeprune.training.lightning.diagnostics import Diagnostics
from treeprune.training.lightning.fitting import Fitter
from treeprune.training.lightning.loggers import HistoryRecorder, log_results
from treeprune.training.lightning.module import CompressionModule
from treeprune.training.lightning.processes import Hardware
from treeprune.training.lightning.schedules import check_optimizer_and_schedule

log = logging.getLogger(__name__)


class NeuralFamily(CompressorFamily):
    builder: ClassVar[type[Builder[Any]]]

    def __init__(self, task: Task, fitter: Fitter) -> None:
        super().__init__(task, fitter)
        module = self.module(task.seeds[:1])
        check_optimizer_and_schedule(module.hparams)
        self._builder, self._can_stack = module.builder, module.can_stack()
        _check_monitors(fitter.callbacks(), ["loss", *STANDARD_METRICS, *task.metrics])
        task.data.serve(module.data_needs())
        if task.target_rate is not None and not HEADS[self._builder.head.name].has_threshold:
            raise InputError("target_rate needs head=binary, since only that has a threshold.")

    def module(self, seeds: Sequence[int]) -> CompressionModule:
        model, metrics = self.task.model.section(), self.task.metrics
        return CompressionModule(model, seeds=seeds, metrics=metrics, **self.task.module_arguments)

    def stack_size(self) -> int:
        return (self.task.stack or len(self.task.seeds)) if self._can_stack else 1

    def unused_keys(self) -> list[str]:
        return self._builder.unused_keys()

    def check_sources(self) -> None:
        if self.task.module_arguments["cuda_graphs"]:
            Hardware("gpu").check()
        self._builder.check_sources()

    def checksums(self) -> dict[str, Callable[[], str]]:
        own = path_checksums("head", self._builder.head) | self._builder.checksums()
        return super().checksums() | own

    def word_vectors(self) -> Embedding | None:
        return self._builder.word_vectors(self.task.data)

    def prepare(self) -> None:
        super().prepare()
        if len(self.task.seeds) > 1 and self._builder.stacks() and not self._can_stack:
            log.info("This optimizer would mix stacked seeds, so they train in turn.")

    def fit_seeds(self, seeds: Sequence[int]) -> None:
        module, best = self.module(seeds), BestPerSeed(self.task.select_by, self.task.patience)
        path = checkpoint_path(self.folder, seeds)
        recorder = HistoryRecorder(lambda: {curve.seed: curve.history() for curve in best.curves})
        with self.fitter.loggers(seeds) as loggers:
            trainer = self.fitter.fit(
                module,
                self.task.data,
                resumable=Resumable(path, partial(_restore_version_1, module, best)),
                loggers=loggers,
                callbacks=[best, recorder, *[Diagnostics(module.seeds)] * bool(loggers)],
                shown="validation/t",
            )
            if not trainer.is_global_zero:
                return
            results = [self._finish_seed(module, trainer, best, curve) for curve in best.curves]
            log_results(loggers, results, trainer.global_step)
        path.unlink(missing_ok=True)

    def _finish_seed(
        self, module: CompressionModule, trainer: Trainer, best: BestPerSeed, curve: Curve
    ) -> SeedResult:
        """Save a seed with its threshold tuned, and test the saved model, which its users get."""
        folder, tester = seed_folder(self.folder, curve.seed) / "model", self.tester()
        corpus, threshold = tester.corpus, None
        module.save(folder, seed=curve.seed)
        on_gpu = module.network.tests_on_gpu and self.fitter.hardware.uses_gpu()
        network = load_model(folder).for_inference("cuda" if on_gpu else "cpu")
        if (target := self.task.target_rate) is not None:
            scores = [own.probabilities for own in predict_examples(network, corpus.validation)]
            threshold = tuned_threshold(corpus.validation, scores, target)
            module.network.shift(-log_odds(threshold), module.seeds.index(curve.seed))
            module.save(folder, seed=curve.seed)
            network.shift(-log_odds(threshold))
            log.info("Seed %d meets target_rate at a threshold of %.3f.", curve.seed, threshold)
        is_validated = best.has_validated_weights(trainer)
        is_whole = isinstance(trainer.limit_val_batches, float) and trainer.limit_val_batches == 1
        if is_validated and is_whole and threshold is None and not corpus.opening:
            validation = {k: v for k, v in curve.validations[curve.best].items() if k != "loss"}
            if not selection_key(validation)[0]:
                log.warning(
                    "warning: seed %d never kept half as much as the references. Train it for "
                    "longer.",
                    curve.seed,
                )
        else:
            validation = tester.validate(network)
        epoch = math.ceil(curve.epochs[curve.best]) if is_validated else trainer.current_epoch
        begun = SeedResult(curve.seed, epoch, validation, {}, curve.history(), [], threshold)
        return tester.test(network, begun)


def _check_monitors(callbacks: Sequence[Callback], metrics: Sequence[str]) -> None:
    """Refuse to watch a metric that nothing logs. A callback of the user's own may log any."""
    if all(type(own).__module__.startswith("pytorch_lightning.") for own in callbacks):
        logged = [f"validation/{name}" for name in metrics]
        for monitor in filter(None, (getattr(own, "monitor", None) for own in callbacks)):
            name = re.sub(r"^seed_\d+/", "", monitor)
            if name not in logged and not name.startswith(("train/", "lr-", "step", "epoch")):
                raise unknown_name("monitor", monitor, ["train/loss", *logged])


def _restore_version_1(
    module: CompressionModule, best: BestPerSeed, tensors: dict[str, Tensor], notes: dict[str, str]
) -> int:
    """Such a file holds the weights as network.NAME and best.NAME, and a curve row an epoch."""

    def part(prefix: str) -> dict[str, Tensor]:
        return {k.removeprefix(prefix): t for k, t in tensors.items() if k.startswith(prefix)}

    module.network.load_state_dict(part("network."))
    curves = json.loads(notes["curves"])
    for curve in curves:
        curve["epochs"] = list(range(1, len(curve["validations"]) + 1))
        module.validation_results[curve["seed"]] = curve["validations"][-1]
    weights = {} if best.select_by == "last" else part("best.")
    step = module.trainer.global_step
    best.load_state_dict({"curves": curves, "weights": weights, "validated_at": step})
    return max(len(curve["epochs"]) for curve in curves)
