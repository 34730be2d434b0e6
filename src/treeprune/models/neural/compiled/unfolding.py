"""The compiled passes as an autograd function. Each thread takes whole seeds."""

import math
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from treeprune.models.neural.compiled.passes import Shape, Trace, backward, forward
from treeprune.models.neural.compiled.product import PANEL_WIDTH, Floats, pack, padded
from treeprune.models.neural.forest import Forest


class Buffers:
    """These named arrays are reused across steps. Fresh ones would cost a page fault every 4 kB."""

    def __init__(self) -> None:
        self._memory: dict[object, Tensor] = {}

    def empty(self, name: object, *shape: int) -> Floats:
        size = math.prod(shape)
        if name not in self._memory or len(self._memory[name]) < size:
            # torch aligns to cache lines, and numpy does not.
            self._memory[name] = torch.empty(size + size // 4, dtype=torch.float32)
        return self._memory[name].numpy()[:size].reshape(shape)

    def zeros(self, name: object, *shape: int) -> Floats:
        array = self.empty(name, *shape)
        array.fill(0)
        return array

    def packed(self, matrix: Floats) -> Floats:
        depth, columns = matrix.shape
        panels = self.empty("panels", padded(columns) // PANEL_WIDTH, depth, PANEL_WIDTH)
        pack(matrix, panels)
        return panels


_idle_traces: list[Buffers] = []
_idle_scratch: list[Buffers] = []


def _take(idle: list[Buffers]) -> Buffers:
    try:
        return idle.pop()
    except IndexError:
        return Buffers()


@cache
def _threads(count: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(count)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _for_each_seed(seeds: int, work: Callable[[int, Buffers], None]) -> None:
    """Run each seed's `work` in one thread, so that its result doesn't depend on other seeds."""

    def run(seed: int) -> None:
        scratch = _take(_idle_scratch)
        # Training reports a loss that is not finite; numpy's warnings would only bury that.
        with np.errstate(all="ignore"):
            work(seed, scratch)
        _idle_scratch.append(scratch)

    threads = min(torch.get_num_threads(), seeds)
    with _blas().limit(limits=1):
        list((_threads(threads).map if threads > 1 else map)(run, range(seeds)))


def _arrays(*tensors: Tensor) -> list[Any]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


class _Unfold(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, forest: Forest, inputs: Tensor, w: Tensor, u: Tensor, b: Tensor
    ) -> Tensor:
        seeds, m, _ = u.shape
        indices = _arrays(forest.labels, forest.parents, forest.branches, forest.outputs)
        shape = Shape._make([*indices, *map(np.array, (forest.node_starts, forest.branch_starts))])
        nodes, branches = len(shape.labels), len(shape.branches)
        kept = _take(_idle_traces)
        # The trace buffers can be reused once autograd releases this step.
        weakref.finalize(context, _idle_traces.append, kept)
        traces = [
            Trace(
                kept.empty(("gates", seed), nodes, 4 * m),
                kept.empty(("states", seed), nodes, 2 * m),
                kept.empty(("branch_hidden", seed), branches, m),
            )
            for seed in range(seeds)
        ]
        result = u.new_empty(seeds, len(shape.outputs), 2 * m)
        x, ws, us, bs, results = _arrays(inputs, w, u, b, result)

        def work(seed: int, scratch: Buffers) -> None:
            label_gates = np.matmul(x, ws[seed], out=scratch.empty("labels", len(x), 4 * m))
            label_gates += bs[seed]
            recurrent = scratch.empty("recurrent", branches, padded(4 * m))
            panels = scratch.packed(us[seed])
            forward(shape, label_gates, panels, traces[seed], recurrent, results[seed])

        _for_each_seed(seeds, work)
        context.save_for_backward(inputs, w, u, b)
        context.shape, context.traces = shape, traces
        return result

    @staticmethod
    def backward(context: Any, d_result: Tensor) -> tuple[Tensor | None, ...]:
        inputs, w, u, b = context.saved_tensors
        seeds, m, _ = u.shape
        shape = context.shape
        gradients = [torch.empty_like(parameter) for parameter in (w, u, b)]
        x, us, d_results, d_w, d_u, d_b = _arrays(inputs, u, d_result, *gradients)

        def work(seed: int, scratch: Buffers) -> None:
            trace = context.traces[seed]
            d_label_gates = scratch.zeros("labels", len(x), 4 * m)
            d_recurrent = scratch.zeros("recurrent", len(shape.branches), 4 * m)
            backward(
                shape,
                scratch.packed(us[seed].T),
                trace,
                d_results[seed],
                scratch.zeros("states", len(shape.labels), 2 * m),
                scratch.empty("hidden", len(shape.branches), padded(m)),
                d_label_gates,
                d_recurrent,
            )
            np.matmul(trace.branch_hidden.T, d_recurrent, out=d_u[seed])
            np.matmul(x.T, d_label_gates, out=d_w[seed])
            np.sum(d_label_gates, axis=0, out=d_b[seed])

        _for_each_seed(seeds, work)
        return None, None, *gradients


def unfold_compiled(forest: Forest, inputs: Tensor, w: Tensor, u: Tensor, b: Tensor) -> Tensor:
    """Compute `cell.unfold` for float32 on a CPU. `inputs` gets no gradient."""
    result: Tensor = _Unfold.apply(forest, inputs, w, u, b)  # type: ignore[no-untyped-call]
    return result
