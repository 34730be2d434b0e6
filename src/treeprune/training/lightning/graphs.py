"""Replay whole training steps from CUDA graphs, one graph a batch."""

from collections.abc import Callable

import torch
from pytorch_lightning import Trainer
from torch import Tensor

from treeprune.errors import InputError


def check_graphs(trainer: Trainer) -> None:
    """A graph replays the whole step, so Lightning can add nothing to it."""
    is_one_gpu = trainer.strategy.root_device.type == "cuda" and trainer.world_size == 1
    if not is_one_gpu or trainer.precision != "32-true":
        raise InputError("cuda_graphs needs one CUDA GPU and precision=32-true.")


class StepGraphs:
    """A graph holds raw addresses: its batch, weights and optimizer must outlive this object.

    A batch's step runs eagerly the first time, which warms it up, and is captured the second.
    """

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()
        # The graphs share scratch memory, which is safe because none reads what another wrote.
        self._pool = torch.cuda.graph_pool_handle()
        self._warm: set[int] = set()
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def run(self, batch: object, step: Callable[[], Tensor]) -> Tensor:
        """Return the step's result, which the next call may overwrite."""
        key = id(batch)
        if key not in self._warm:
            self._warm.add(key)
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = step()
            torch.cuda.current_stream().wait_stream(self._stream)
            return result
        if key not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool=self._pool, stream=self._stream):
                self._graphs[key] = graph, step()
        graph, result = self._graphs[key]
        graph.replay()
        return result
