"""All that a killed run needs to go on from its last epoch, in one file that holds no pickle."""

import json
import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins.io import TorchCheckpointIO
from torch import Tensor

from treeprune.errors import InputError
from treeprune.files.weights import pack_weights, read_weights
from treeprune.files.writing import write_bytes

FORMAT_VERSION = 2
RestoreVersion1 = Callable[[dict[str, Tensor], dict[str, str]], int]
"""It loads a first-version checkpoint's weights and notes, and returns the epochs done."""


class SafeCheckpointIO(TorchCheckpointIO):
    """Lightning's checkpoint is kept as safetensors if its name says so, with the rest as JSON."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        if Path(path).suffix != ".safetensors":
            return super().save_checkpoint(checkpoint, path, storage_options)
        tensors: dict[str, Tensor] = {}
        content = json.dumps(_encoded(checkpoint, "", tensors))
        notes = {"format_version": str(FORMAT_VERSION), "checkpoint": content}
        return write_bytes(Path(path), pack_weights(tensors, notes))

    def load_checkpoint(self, path: Any, *arguments: Any, **options: Any) -> Any:
        if Path(path).suffix != ".safetensors":
            return super().load_checkpoint(path, *arguments, **options)
        tensors, notes = read_weights(Path(path))
        return _decoded(json.loads(notes["checkpoint"]), tensors)


def _encoded(value: Any, place: str, tensors: dict[str, Tensor]) -> Any:
    """Return JSON in which a dict is always a tag, and move the tensors into `tensors`."""
    if isinstance(value, Tensor):
        # Tied weights share their memory, which safetensors refuses.
        tensors[place] = value.detach().clone()
        return {"tensor": place}
    if isinstance(value, Mapping):
        return {"dict": [[k, _encoded(v, f"{place}/{k}", tensors)] for k, v in value.items()]}
    if isinstance(value, list | tuple | set):
        items = [_encoded(item, f"{place}/{n}", tensors) for n, item in enumerate(value)]
        return items if isinstance(value, list) else {type(value).__name__: items}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"A checkpoint cannot hold the {type(value).__name__} at {place}. Keep only tensors and "
        "plain values in a state_dict."
    )


def _decoded(value: Any, tensors: Mapping[str, Tensor]) -> Any:
    if isinstance(value, list):
        return [_decoded(item, tensors) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "tensor":
        return tensors[content]
    if tag == "dict":
        return {key: _decoded(item, tensors) for key, item in content}
    return (set if tag == "set" else tuple)(_decoded(content, tensors))


class Resumable(Checkpoint):
    """Save a checkpoint after each epoch, and go on from the one that is there."""

    def __init__(self, path: Path, restore_version_1: RestoreVersion1) -> None:
        self.path, self._restore_version_1 = path, restore_version_1
        self._version_1: tuple[dict[str, Tensor], dict[str, str]] | None = None
        self._has_stopped = False

    def path_for_trainer(self) -> Path | None:
        """Return the Trainer's `ckpt_path`. A first-version file is restored by this callback."""
        if not self.path.exists():
            return None
        tensors, notes = read_weights(self.path)
        if (version := notes.get("format_version", "1")) == "1":
            self._version_1 = tensors, notes
            return None
        if version != str(FORMAT_VERSION):
            raise InputError(f"{self.path} is from a newer treeprune. Upgrade, or delete the file.")
        return self.path

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._version_1:
            tensors, notes = self._version_1
            _skip_steps(trainer, _restore_adam(trainer, tensors))
            trainer.fit_loop.epoch_progress.increment_by(self._restore_version_1(tensors, notes))
            self._version_1 = None
        trainer.should_stop |= self._has_stopped

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._has_stopped = trainer.should_stop
        trainer.save_checkpoint(self.path, weights_only=False)

    def state_dict(self) -> dict[str, Any]:
        return {"has_stopped": self._has_stopped}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._has_stopped = state_dict["has_stopped"]


def _restore_adam(trainer: Trainer, tensors: dict[str, Tensor]) -> int:
    """Move the tensors named adam/PARAMETER/NAME into the optimiser, and return its steps."""
    state: dict[int, dict[str, Tensor]] = {}
    for key in [key for key in tensors if key.startswith("adam/")]:
        _, parameter, name = key.split("/")
        state.setdefault(int(parameter), {})[name] = tensors.pop(key)
    optimizer = trainer.optimizers[0]
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return max(int(own["step"]) for own in state.values())


def _skip_steps(trainer: Trainer, steps: int) -> None:
    progress = trainer.fit_loop.epoch_loop.automatic_optimization.optim_progress
    progress.optimizer.step.increment_by(steps)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Detected call of `lr_scheduler.step")
        for config in trainer.lr_scheduler_configs * steps:
            config.scheduler.step()  # type: ignore[call-arg]
