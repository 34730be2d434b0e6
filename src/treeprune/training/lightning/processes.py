"""Where a run computes: its device, and its processes if there are several.

Lightning's own ways of starting processes rebuild the command line, or pickle open W&B runs. So we
start them as torchrun would, and one code path serves our own processes, torchrun's and Slurm's.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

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

from treeprune.errors import InputError, TreepruneError
from treeprune.files.messages import show_messages
from treeprune.training.config.settings import TrainerSettings


def uses_gpu(settings: TrainerSettings) -> bool:
    return settings.accelerator != "cpu" and torch.cuda.is_available()


def devices(settings: TrainerSettings) -> int:
    if settings.devices == "auto":
        return torch.cuda.device_count() if uses_gpu(settings) else 1
    return settings.devices


def world_size(settings: TrainerSettings) -> int:
    return devices(settings) * settings.num_nodes


def _started_together() -> ClusterEnvironment | None:
    """The environment of a process that is one of several."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1 and "LOCAL_RANK" in os.environ:
        return TorchElasticEnvironment()
    # A batch script has the job's count of tasks too, but only a step has started them.
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1:
        return SLURMEnvironment(auto_requeue=False)
    return None


def is_leader(settings: TrainerSettings) -> bool:
    """Whether this is the process that writes the run's files."""
    environment = _started_together() if world_size(settings) > 1 else None
    return environment is None or environment.global_rank() == 0


def check_hardware(settings: TrainerSettings) -> None:
    if (settings.accelerator == "gpu" or settings.cuda_graphs) and not uses_gpu(settings):
        raise InputError(
            "This trainer needs a CUDA GPU, and has none. Use trainer=cpu or trainer=ddp_cpu."
        )
    if uses_gpu(settings) and devices(settings) > (found := torch.cuda.device_count()):
        raise InputError(f"trainer.devices={settings.devices}, but PyTorch finds {found} GPUs.")
    environment, wanted = _started_together(), world_size(settings)
    started = environment.world_size() if environment else 1
    if wanted > 1 and started != wanted and (environment or settings.num_nodes > 1):
        raise InputError(
            f"trainer.devices × trainer.num_nodes is {wanted}, but {started} processes were "
            "started. Start one for each device with srun or torchrun."
        )


def trainer_arguments(settings: TrainerSettings) -> dict[str, Any]:
    arguments: dict[str, Any] = {"accelerator": "cuda" if uses_gpu(settings) else "cpu"}
    if world_size(settings) == 1:
        # A plain environment, or Lightning would take over a Slurm job's signals from submitit.
        own = [torch.cuda.current_device()] if uses_gpu(settings) else 1
        return arguments | {"devices": own, "plugins": [LightningEnvironment()]}
    strategy = DDPStrategy(cluster_environment=_started_together(), broadcast_buffers=False)
    return arguments | {
        "devices": devices(settings),
        "num_nodes": settings.num_nodes,
        "strategy": strategy,
    }


def on_each_device(settings: TrainerSettings, work: Callable[[], None]) -> None:
    """Call `work` here, or in one new process a device if no one else has started them."""
    count = world_size(settings)
    if count == 1 or _started_together():
        work()
        return
    # Inside a joblib job the method is loky's, which a spawned process doesn't know.
    multiprocessing.set_start_method("spawn", force=True)
    errors = multiprocessing.SimpleQueue()  # type: ignore[var-annotated]
    threads = max(1, torch.get_num_threads() // count)
    arguments = (work, count, find_free_network_port(), threads, errors)
    processes = spawn(_as_rank, arguments, count, join=False)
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


def _as_rank(
    rank: int, work: Callable[[], None], count: int, port: int, threads: int, errors: Any
) -> None:
    place = {"RANK": rank, "LOCAL_RANK": rank, "GROUP_RANK": 0, "WORLD_SIZE": count}
    place |= {"LOCAL_WORLD_SIZE": count, "MASTER_PORT": port}
    os.environ.update({name: str(n) for name, n in place.items()}, MASTER_ADDR="127.0.0.1")
    torch.set_num_threads(threads)
    # The parent ends its ranks, at Ctrl-C or when one fails, and their checkpoint is always whole.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if rank == 0:
        show_messages()
    try:
        work()
    except TreepruneError as error:
        errors.put(error)
        sys.exit(1)
