"""Where a run computes: its device, and its processes if there are several.

Lightning's own ways of starting processes rebuild the command line, or pickle open W&B runs. So we
start them as torchrun would, and one code path serves our own processes, torchrun's and Slurm's.
"""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import cloudpickle
import torch
from lightning_fabric.plugins.environments.lightning import find_free_network_port
from pytorch_lightning.plugins.environments import (  # type: ignore[attr-defined]
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy
from torch.multiprocessing.spawn import spawn

from treeprune.errors import InputError
from treeprune.registry import registered_plugins
from treeprune.training.lightning.rank import run_as_rank


@dataclass(frozen=True)
class Hardware:
    accelerator: str = "auto"
    devices: int | Sequence[int] | Literal["auto"] = 1
    """How many processes run on each node, or the numbers of their GPUs."""
    num_nodes: int = 1
    gpu_slot: int = 0
    """Jobs side by side take the machine's GPUs in the order of their slots."""

    def uses_gpu(self) -> bool:
        return self.accelerator != "cpu" and torch.cuda.is_available()

    def devices_a_node(self) -> int:
        if self.devices == "auto":
            return torch.cuda.device_count() if self.uses_gpu() else 1
        return self.devices if isinstance(self.devices, int) else len(self.devices)

    def world_size(self) -> int:
        return self.devices_a_node() * self.num_nodes

    def is_leader(self) -> bool:
        """Say whether this is the process that writes the run's files."""
        environment = _started_together() if self.world_size() > 1 else None
        return environment is None or environment.global_rank() == 0

    def gpus(self) -> list[int]:
        """Return the numbers of this run's GPUs: those listed, or else those of its slot."""
        if not isinstance(self.devices, int | str):
            return list(self.devices)
        first, count = self.gpu_slot * self.devices_a_node(), torch.cuda.device_count()
        return [(first + offset) % count for offset in range(self.devices_a_node())]

    def check(self) -> None:
        if self.accelerator in ("gpu", "cuda") and not self.uses_gpu():
            raise InputError(
                "This trainer needs a CUDA GPU, and has none. Use trainer=cpu or trainer=ddp_cpu."
            )
        found = torch.cuda.device_count()
        if self.uses_gpu() and max(self.devices_a_node(), 1 + max(self.gpus())) > found:
            raise InputError(f"trainer.devices={self.devices}, but PyTorch finds {found} GPUs.")
        environment, wanted = _started_together(), self.world_size()
        started = environment.world_size() if environment else 1
        if wanted > 1 and started != wanted and (environment or self.num_nodes > 1):
            raise InputError(
                f"trainer.devices × trainer.num_nodes is {wanted}, but {started} processes were "
                "started. Start one for each device with srun or torchrun."
            )

        nodes = int(os.environ.get("SLURM_STEP_NUM_NODES", self.num_nodes))
        if wanted > 1 and isinstance(environment, _SlurmStep) and nodes != self.num_nodes:
            raise InputError(
                f"trainer.num_nodes is {self.num_nodes}, but srun uses {nodes}. Give srun "
                f"-N {self.num_nodes} --ntasks-per-node {self.devices_a_node()}."
            )

    def trainer_arguments(self) -> dict[str, Any]:
        arguments: dict[str, Any] = {"accelerator": "cpu", "devices": self.devices_a_node()}
        if self.uses_gpu():
            arguments = {"accelerator": "cuda", "devices": self.gpus(), "deterministic": True}
        if self.world_size() == 1:
            # A plain environment, or Lightning would take over a Slurm job's signals from submitit.
            return arguments | {"plugins": [LightningEnvironment()]}
        strategy = DDPStrategy(broadcast_buffers=False)
        plugins = [_started_together()]
        return arguments | {"num_nodes": self.num_nodes, "strategy": strategy, "plugins": plugins}


class _SlurmStep(SLURMEnvironment):
    """Lightning refuses `srun -n`, though `Hardware.check` has seen that the tasks fit."""

    @staticmethod
    def _validate_srun_variables() -> None:
        pass


def _started_together() -> ClusterEnvironment | None:
    """Return the environment of a process that is one of several."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and "LOCAL_RANK" in os.environ:
        return TorchElasticEnvironment()
    # A batch script has the job's count of tasks too, but only a step has started them.
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1:
        return _SlurmStep(auto_requeue=False)
    return None


def on_each_device(hardware: Hardware, work: Callable[[], None]) -> None:
    """Call `work` here, or in one new process a device if no one else has started them."""
    count = hardware.world_size()
    if count == 1 or _started_together():
        work()
        return
    # Inside a joblib job the method is loky's, which a spawned process doesn't know.
    multiprocessing.set_start_method("spawn", force=True)
    errors = multiprocessing.SimpleQueue()  # type: ignore[var-annotated]
    threads = max(1, torch.get_num_threads() // count)
    # cloudpickle can send classes that a script or a notebook defined. Plugins are loaded first.
    parcels = cloudpickle.dumps(registered_plugins()), cloudpickle.dumps(work)
    arguments = (parcels, count, find_free_network_port(), threads, errors)
    processes = spawn(run_as_rank, arguments, count, join=False)
    try:
        while not processes.join():
            pass
    except Exception:
        if errors.empty():
            raise
        raise errors.get() from None
    finally:
        for process in processes.processes:
            process.kill()
