"""An upward Child-Sum pass (Tai et al. 2015) that feeds the top-down pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import torch
from torch import Generator, Tensor, nn

from treeprune.models.neural.cell import Cell
from treeprune.models.neural.forest import Forest, Paths, build_forest
from treeprune.trees.tree import Tree

PLACE_SIZE = 5


@dataclass(frozen=True)
class WholeForest(Forest):
    """A forest in which no nodes are merged, since an upward state depends on all below it."""

    symbols: Tensor
    """[nodes]: what each node reads."""
    places: Tensor
    """[nodes, PLACE_SIZE]: first child, last child, and the span's start, stop and size."""
    roots: Tensor
    """[words], each a node."""


def build_whole_forest(trees: Sequence[Tree], symbols: Sequence[int]) -> WholeForest:
    """`symbols` has a number for each node of each tree, in preorder."""
    starts = list(accumulate(map(len, trees), initial=0))
    forest = build_forest(
        Paths(range(start, start + len(tree)), tree.parents, tree.leaves())
        for start, tree in zip(starts, trees, strict=False)
    )
    order = forest.labels
    return WholeForest(
        **vars(replace(forest, labels=torch.arange(len(order)))),
        symbols=torch.tensor(symbols)[order],
        places=torch.tensor([place for tree in trees for place in _places(tree)])[order],
        roots=torch.tensor([n for n, tree in enumerate(trees) for _ in tree.leaves()]),
    )


def _places(tree: Tree) -> list[tuple[float, ...]]:
    spans = tree.spans()
    words = len(spans[0])
    return [
        (
            span.start == spans[max(parent, 0)].start,
            span.stop == spans[max(parent, 0)].stop,
            span.start / words,
            span.stop / words,
            len(span) / words,
        )
        for span, parent in zip(spans, tree.parents, strict=True)
    ]


def fold(forest: Forest, inputs: Tensor, w: Tensor, u: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """Run the Child-Sum cell from the words up, and return h and c: [seeds, nodes, memory].

        i, r, o from W x + U Σ h_k + b        f_k from W x + U h_k + b
        c = i ⊙ r + Σ f_k ⊙ c_k               h = o ⊙ tanh(c)

    inputs is [nodes, size] or [seeds, nodes, size]. The weights are a `Cell`'s, with the gates in
    the order f, i, r, o.
    """
    memory, levels = u.shape[1], [nodes for nodes, _ in forest.levels()]
    level_gates = (inputs @ w + b[:, None]).split([n.stop - n.start for n in levels], dim=1)
    u_forget, u_others = u.split([memory, 3 * memory], dim=-1)
    states: list[tuple[Tensor, Tensor]] = []
    for depth in reversed(range(len(levels))):
        forget, others = level_gates[depth].split([memory, 3 * memory], dim=-1)
        inherited = zeros = torch.zeros_like(forget)
        if states:
            h, c = states[-1]
            above = forest.branches[forest.parents[levels[depth + 1]]] - levels[depth].start
            others = others + zeros.index_add(1, above, h.to(zeros)) @ u_others
            f = (forget.index_select(1, above) + h @ u_forget).sigmoid()
            inherited = zeros.index_add(1, above, (f * c).to(zeros))
        i, r, o = others.chunk(3, dim=-1)
        c = i.sigmoid() * r.tanh() + inherited
        states.append((o.sigmoid() * c.tanh(), c))
    h, c = (torch.cat(parts[::-1], dim=1) for parts in zip(*states, strict=True))
    return h, c


class TwoWayPass(nn.Module):
    """From a vector a node to a state a word, [seeds, words, 2 * memory]."""

    def __init__(
        self,
        seeds: Sequence[Generator],
        input_size: int,
        memory_size: int,
        *,
        top_down: bool = True,
        positions: bool = True,
    ) -> None:
        super().__init__()
        self.positions = positions
        size = input_size + PLACE_SIZE * positions
        self.up = Cell(seeds, size, memory_size)
        self.down = Cell(seeds, size + memory_size, memory_size) if top_down else None

    def forward(self, forest: WholeForest, inputs: Tensor) -> Tensor:
        if self.positions:
            places = forest.places.to(inputs.dtype).expand(*inputs.shape[:-1], -1)
            inputs = torch.cat([inputs, places], dim=-1)
        h, _ = fold(forest, inputs, self.up.w, self.up.u, self.up.b)
        if self.down is None:
            # All that an upward pass can tell a word: itself with its tag, and the whole sentence.
            tagged = forest.branches[forest.parents[forest.outputs]]
            return torch.cat([h.index_select(1, tagged), h.index_select(1, forest.roots)], dim=-1)
        states: Tensor = self.down(forest, torch.cat([inputs.expand(len(h), -1, -1), h], dim=-1))
        return states
