"""An LSTM cell that reads a node's parent and its preceding sibling."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn

from treeprune.models.neural.cell import stacked_parameter
from treeprune.models.neural.forest import Forest, Paths
from treeprune.trees.tree import Tree


def sibling_paths(tree: Tree, symbols: Sequence[int]) -> Paths:
    """Hang each node below its preceding sibling, or else its parent.

    A label is twice the node's symbol, plus 1 if the node has a preceding sibling.
    """
    latest_child: dict[int, int] = {}
    labels, before = [], []
    for node, (symbol, parent) in enumerate(zip(symbols, tree.parents, strict=True)):
        labels.append(2 * symbol + (parent in latest_child))
        before.append(latest_child.get(parent, parent))
        latest_child[parent] = node
    return Paths(labels, before, tree.leaves())


class SiblingCell(nn.Module):
    """With p the parent and s the preceding sibling, whose state is zero for a first child:

    i, f_p, f_s, r, o from W x + U_p h_p + U_s h_s + b
    c = i ⊙ r + f_p ⊙ c_p + f_s ⊙ c_s        h = o ⊙ tanh(c)
    """

    def __init__(self, seeds: Sequence[Generator], input_size: int, memory_size: int) -> None:
        super().__init__()
        self.w = stacked_parameter(seeds, input_size, 5 * memory_size, fan=memory_size)
        self.u = stacked_parameter(seeds, 2 * memory_size, 5 * memory_size, fan=memory_size)
        self.b = stacked_parameter(seeds, 5 * memory_size, fan=memory_size)

    def forward(self, forest: Forest, inputs: Tensor) -> Tensor:
        """Return [h; c] at each word, for a forest of `sibling_paths`."""
        levels = [nodes for nodes, _ in forest.levels()]
        sizes = [nodes.stop - nodes.start for nodes in levels]
        all_gates = (inputs @ self.w + self.b[:, None]).index_select(1, forest.labels)
        has_sibling = (forest.distinct_labels % 2 == 1)[forest.labels, None]
        # Each state is [h; c]. A node passes its parent's state on to its next sibling.
        parent = sibling = self.u.new_zeros(len(self.u), sizes[0], self.u.shape[1])
        states: list[Tensor] = []
        for depth, gates in enumerate(all_gates.split(sizes, dim=1)):
            if depth:
                nodes = levels[depth]
                before = forest.branches[forest.parents[nodes]] - levels[depth - 1].start
                previous = states[-1].index_select(1, before)
                parent = torch.where(has_sibling[nodes], parent.index_select(1, before), previous)
                sibling = previous * has_sibling[nodes]
            (h_p, c_p), (h_s, c_s) = parent.chunk(2, dim=-1), sibling.chunk(2, dim=-1)
            gates = torch.baddbmm(gates, torch.cat([h_p, h_s], dim=-1), self.u)
            i, f_p, f_s, r, o = gates.chunk(5, dim=-1)
            c = i.sigmoid() * r.tanh() + f_p.sigmoid() * c_p + f_s.sigmoid() * c_s
            states.append(torch.cat([o.sigmoid() * c.tanh(), c], dim=-1))
        return torch.cat(states, dim=1).index_select(1, forest.outputs)
