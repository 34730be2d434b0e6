"""All that a killed run needs to go on from its last epoch, in one file."""

import json
from dataclasses import asdict
from pathlib import Path

from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor
from torch.optim import Optimizer

from treeprune.errors import InputError
from treeprune.files.weights import pack_weights, read_weights
from treeprune.files.writing import write_bytes
from treeprune.training.lightning.curves import Curve
from treeprune.training.lightning.module import Learner

FORMAT_VERSION = 1


def adam_tensors(optimizer: Optimizer) -> dict[str, Tensor]:
    return {
        f"adam/{parameter}/{name}": value
        for parameter, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }


def take_adam_state(tensors: dict[str, Tensor]) -> dict[int, dict[str, Tensor]]:
    """Remove what `adam_tensors` added, and return it as the optimizer holds it."""
    state: dict[int, dict[str, Tensor]] = {}
    for key in [key for key in tensors if key.startswith("adam/")]:
        _, parameter, name = key.split("/")
        state.setdefault(int(parameter), {})[name] = tensors.pop(key)
    return state


class Checkpoint(Callback):
    def __init__(self, run: Path, learner: Learner) -> None:
        first, last = learner.curves[0].seed, learner.curves[-1].seed
        self.path = run / f"checkpoint_{first}-{last}.safetensors"
        self.learner = learner

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        moments = adam_tensors(trainer.optimizers[0])
        notes = {
            "format_version": str(FORMAT_VERSION),
            "curves": json.dumps([asdict(curve) for curve in self.learner.curves]),
        }
        write_bytes(self.path, pack_weights(self.learner.state_dict() | moments, notes))

    def restore(self) -> None:
        if not self.path.exists():
            return
        tensors, notes = read_weights(self.path)
        if notes.get("format_version") != str(FORMAT_VERSION):
            raise InputError(f"{self.path} is from a newer treeprune. Upgrade, or delete the file.")
        self.learner.resumed_moments = take_adam_state(tensors)
        self.learner.load_state_dict(tensors)
        self.learner.curves = [Curve(**curve) for curve in json.loads(notes["curves"])]
