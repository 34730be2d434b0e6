"""One run, from its config to a finished folder. The config is taken apart here, and only here."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeprune.errors import InputError
from treeprune.keys import choose
from treeprune.registry import FAMILIES, MODELS
from treeprune.runs.claim import check_folder, claimed, has_ended
from treeprune.training.config import targets
from treeprune.training.config.settings import RunSettings, Settings, parse_run_settings
from treeprune.training.families.compressors import Task
from treeprune.training.families.family import Family
from treeprune.training.lightning.arguments import family_of
from treeprune.training.lightning.data import TreeDataModule
from treeprune.training.lightning.fitting import Fitter
from treeprune.training.lightning.processes import Hardware, on_each_device

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedRun:
    config: dict[str, Any]
    """The config as the run's folder will hold it."""
    family: Family
    fitter: Fitter

    @property
    def folder(self) -> Path:
        return self.fitter.folder


def plan_run(settings: Settings, *, title: str | None = None, gpu_slot: int = 0) -> PlannedRun:
    """Plan a compressor's run. Raise for any mistake that shows without reading its data.

    `title` names it in dashboards. Jobs side by side each have their own `gpu_slot`.
    """
    config, trainer, corpus = settings.model_dump(), settings.trainer, dict(settings.corpus)
    group = settings.group_name
    names = group, title or settings.label or group
    fitter = _fitter(settings, settings.folder, names, config, gpu_slot=gpu_slot)
    if trainer.cuda_graphs and (fitter.hardware.world_size() > 1 or trainer.gradient_clip_val):
        raise InputError("trainer.cuda_graphs=true needs one device, and no clipping.")
    data = TreeDataModule(
        corpus.pop("name"),
        annotator=settings.annotator,
        parser=settings.parser,
        also_train_on=settings.also_train_on,
        folds=settings.folds,
        fold=settings.fold,
        train_share=settings.train_share,
        batch_size=settings.batch_size,
        epoch_size=settings.epoch_size,
        data_seed=settings.data_seed,
        **corpus,
    )
    task = Task(
        data=data,
        model=choose(MODELS, settings.model),
        seeds=settings.seed_range,
        metrics=config["metrics"],
        select_by=settings.select_by,
        target_rate=settings.target,
        patience=settings.patience,
        stack=trainer.stack,
        module_arguments={
            "head": settings.head,
            "embedding": settings.embedding,
            "memory_size": settings.memory_size,
            "learning_rate": settings.optimizer.learning_rate,
            "weight_decay": settings.optimizer.weight_decay,
            "optimizer": settings.optimizer.choice(),
            "scheduler": settings.scheduler,
            "start_from": settings.start_from,
            "compiled": trainer.compiled,
            "cuda_graphs": trainer.cuda_graphs,
        },
    )
    return _checked(PlannedRun(config, family_of(task.model.name)(task, fitter), fitter))


def plan_own_section(family: str, config: Mapping[str, Any]) -> PlannedRun:
    """Plan the run of a family that takes its keys, its epochs too, from its own section."""
    settings, key = parse_run_settings(config), f"{family}_training"
    if (settings.trainer.devices, settings.trainer.num_nodes) != (1, 1):
        log.warning("warning: a parser trains on one device.")
        trainer = settings.trainer.model_copy(update={"devices": 1, "num_nodes": 1})
        settings = settings.model_copy(update={"trainer": trainer})
    stored = {key: config[key]} | settings.model_dump(exclude={"trainer": {"max_epochs"}})
    fitter = _fitter(
        settings, Path(stored["output_dir"]), (family, family), stored, leave_out="max_epochs"
    )
    return _checked(PlannedRun(stored, FAMILIES[family](config[key], fitter), fitter))


def train_run(run: PlannedRun) -> None:
    """Train whatever the run's folder still lacks."""
    family, hardware = run.family, run.fitter.hardware
    hardware.check()
    if not has_ended(run.folder):
        family.check_sources()
    inputs = family.read()
    if not hardware.is_leader():
        family.fit()
        return
    with claimed(run.folder, run.config, inputs):
        if has_ended(run.folder):
            log.info("%s is finished already.", run.folder.name)
            return
        family.prepare()
        on_each_device(hardware, family.fit)
        family.finish()


def _fitter(
    settings: RunSettings,
    folder: Path,
    names: tuple[str, str],
    config: Mapping[str, Any],
    *,
    leave_out: str = "",
    gpu_slot: int = 0,
) -> Fitter:
    trainer = settings.trainer
    return Fitter(
        folder,
        Hardware(trainer.accelerator, trainer.devices, trainer.num_nodes, gpu_slot),
        targets.logger_choice(settings.logger, folder, *names, config),
        targets.trainer_arguments(trainer, leave_out=leave_out),
        targets.callbacks(settings.callbacks),
    )


def _checked(run: PlannedRun) -> PlannedRun:
    run.fitter.check()
    check_folder(run.folder, run.config)
    return run
