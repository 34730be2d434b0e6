"""The top-down LSTM cell, and its plain unfolding: the oracle for the compiled one."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn

from treeprune.models.neural.forest import Forest


def stacked_parameter(seeds: Sequence[Generator], *shape: int, fan: int) -> nn.Parameter:
    """Draw [seeds, *shape] uniformly within ±1/√fan, each seed from its own generator."""
    draws = torch.stack([torch.rand(shape, generator=seed) for seed in seeds])
    return nn.Parameter((2 * draws - 1) / fan**0.5)


def lstm_step(gates: Tensor, parent_memory: Tensor) -> tuple[Tensor, Tensor]:
    """Advance one level of a forest (Bacciu and Bruno 2018, III-A).

        c = i ⊙ r + f ⊙ c_parent        h = o ⊙ tanh(c)

    gates is W x + U h_parent + b, [seeds, nodes, 4 * memory], in the order i, f, r, o;
    parent_memory is [seeds, nodes, memory].
    """
    i, f, r, o = gates.chunk(4, dim=-1)
    memory = i.sigmoid() * r.tanh() + f.sigmoid() * parent_memory
    return o.sigmoid() * memory.tanh(), memory


def unfold(forest: Forest, inputs: Tensor, w: Tensor, u: Tensor, b: Tensor) -> Tensor:
    """Run the cell from the roots down, and return [h; c] at each word: [seeds, words, 2 * memory].

    inputs is [distinct labels, size], or a stack of such; w is [seeds, size, 4 * memory];
    u is [seeds, memory, 4 * memory]; b is [seeds, 4 * memory].
    """
    levels = forest.levels()
    label_gates = inputs @ w + b[:, None]
    sizes = [nodes.stop - nodes.start for nodes, _ in levels]
    level_gates = label_gates.index_select(1, forest.labels).split(sizes, dim=1)
    states = [lstm_step(level_gates[0], u.new_zeros(()))]
    for (above, branches), (nodes, _), gates in zip(
        levels, levels[1:], level_gates[1:], strict=False
    ):
        h, c = (
            part.index_select(1, forest.branches[branches] - above.start) for part in states[-1]
        )
        parents = forest.parents[nodes] - branches.start
        states.append(
            lstm_step(gates + (h @ u).index_select(1, parents), c.index_select(1, parents))
        )
    h, c = (torch.cat(parts, dim=1) for parts in zip(*states, strict=True))
    return torch.cat([h.index_select(1, forest.outputs), c.index_select(1, forest.outputs)], dim=-1)


class Cell(nn.Module):
    """One set of LSTM weights a seed. With `compiled`, the CPU takes the hand-written path."""

    def __init__(self, seeds: Sequence[Generator], input_size: int, memory_size: int) -> None:
        super().__init__()
        self.w = stacked_parameter(seeds, input_size, 4 * memory_size, fan=memory_size)
        self.u = stacked_parameter(seeds, memory_size, 4 * memory_size, fan=memory_size)
        self.b = stacked_parameter(seeds, 4 * memory_size, fan=memory_size)
        self.compiled = False

    def forward(self, forest: Forest, inputs: Tensor) -> Tensor:
        on_cpu_in_float32 = self.u.is_cpu and self.u.dtype == torch.float32
        on_cpu_in_float32 &= not torch.is_autocast_enabled("cpu")
        if self.compiled and on_cpu_in_float32 and inputs.ndim == 2 and not inputs.requires_grad:
            # Imported here so that only training pays for loading numba.
            from treeprune.models.neural.compiled.unfolding import unfold_compiled

            return unfold_compiled(forest, inputs, self.w, self.u, self.b)
        return unfold(forest, inputs, self.w, self.u, self.b)
