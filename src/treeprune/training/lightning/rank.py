"""What a process that we started for DDP runs. Lightning is imported once it is set up."""

import os
import signal
import sys
from typing import Any

import cloudpickle
import torch

from treeprune.errors import TreepruneError
from treeprune.files.process import collect_garbage_seldom, show_messages
from treeprune.registry import adopt_plugins


def run_as_rank(
    rank: int, parcels: tuple[bytes, bytes], count: int, port: int, threads: int, errors: Any
) -> None:
    place = {"RANK": rank, "LOCAL_RANK": rank, "GROUP_RANK": 0, "WORLD_SIZE": count}
    place |= {"LOCAL_WORLD_SIZE": count, "MASTER_PORT": port}
    os.environ.update({name: str(n) for name, n in place.items()}, MASTER_ADDR="127.0.0.1")
    collect_garbage_seldom()
    torch.set_num_threads(threads)
    # The parent ends its ranks, at Ctrl-C or when one fails, and their checkpoint is always whole.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if rank == 0:
        show_messages()
    try:
        adopt_plugins(cloudpickle.loads(parcels[0]))
        cloudpickle.loads(parcels[1])()
    except TreepruneError as error:
        errors.put(error)
        sys.exit(1)
