"""The usual ways to train a top-down TreeLSTM. Each prepares its batches outside the clock."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pack_sequence

from treeprune.corpora.corpus import Example
from treeprune.models.neural.network import Network
from treeprune.trees.tree import Tree


class Baseline(nn.Module):
    """Starts from the weights of a network's first seed."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        ours = network.encoder.cell
        self.vocabulary = network.vocabulary
        self.tags, self.words = network.tag_vectors.cpu(), network.word_vectors.cpu()
        self.core = self.make_core(ours.w.shape[1], ours.u.shape[1])
        self.head = nn.Linear(2 * ours.u.shape[1], 1)
        w, u, b, second_bias = self.core.parameters()
        second_bias.requires_grad_(False).zero_()
        self.weights = [w, u, b, self.head.weight, self.head.bias]
        with torch.no_grad():
            for own, theirs in zip(self.weights, first_seed(network.parameters()), strict=True):
                own.copy_(theirs)

    def make_core(self, inputs: int, units: int) -> nn.Module:
        return nn.LSTMCell(inputs, units)

    def inputs(self, tree: Tree) -> Tensor:
        vectors = self.tags[self.vocabulary.number_tags(tree.labels)]
        vectors[tree.leaves()] = self.words[self.vocabulary.number_words(tree.words())]
        return vectors.to(self.head.weight.device)

    def batch(self, examples: Sequence[Example]) -> tuple[Any, Tensor]:
        keep = [float(stays) for example in examples for stays in example.keep]
        structure = self.prepare([example.tree for example in examples])
        return structure, torch.tensor(keep, device=self.head.weight.device)

    def loss(self, batch: tuple[Any, Tensor]) -> Tensor:
        return binary_cross_entropy_with_logits(self.head(self(batch[0]))[:, 0], batch[1])

    def prepare(self, trees: Sequence[Tree]) -> Any:
        raise NotImplementedError


def first_seed(stacked: Any) -> list[Tensor]:
    """A network's parameters, or their gradients, laid out as PyTorch's modules lay them out."""
    w, u, b, head, bias = (tensor[0] for tensor in stacked)
    return [w.T, u.T, b, head.T, bias[0]]


class ByNode(Baseline):
    """One LSTMCell call a node."""

    def prepare(self, trees: Sequence[Tree]) -> Any:
        return [(self.inputs(tree).split(1), tree.parents, tree.leaves()) for tree in trees]

    def forward(self, trees: Any) -> Tensor:
        words = []
        for inputs, parents, leaves in trees:
            states = []
            for vector, parent in zip(inputs, parents, strict=True):
                states.append(self.core(vector, states[parent] if parent >= 0 else None))
            words += [states[leaf] for leaf in leaves]
        return torch.cat([torch.cat(part) for part in zip(*words, strict=True)], dim=1)


class ByLevel(Baseline):
    """One LSTMCell call a depth level, over the whole batch, with plain autograd."""

    def prepare(self, trees: Sequence[Tree]) -> Any:
        levels: list[list[tuple[Tensor, int]]] = []
        leaves = []
        for tree in trees:
            places: list[tuple[int, int]] = []
            for vector, parent in zip(self.inputs(tree), tree.parents, strict=True):
                above, row = places[parent] if parent >= 0 else (-1, 0)
                levels += [[]] if above + 1 == len(levels) else []
                places.append((above + 1, len(levels[above + 1])))
                levels[above + 1].append((vector, row))
            leaves += [places[leaf] for leaf in tree.leaves()]
        device = self.head.weight.device
        starts = [sum(map(len, levels[:depth])) for depth in range(len(levels))]
        steps = [
            (torch.stack([x for x, _ in level]), torch.tensor([p for _, p in level], device=device))
            for level in levels
        ]
        return steps, torch.tensor([starts[depth] + row for depth, row in leaves], device=device)

    def forward(self, forest: Any) -> Tensor:
        steps, leaves = forest
        states = [self.core(steps[0][0])]
        for inputs, parents in steps[1:]:
            states.append(self.core(inputs, [part.index_select(0, parents) for part in states[-1]]))
        parts = zip(*states, strict=True)
        return torch.cat([torch.cat(part).index_select(0, leaves) for part in parts], dim=1)


class ByPath(Baseline):
    """torch.nn.LSTM over packed root-to-leaf paths."""

    def make_core(self, inputs: int, units: int) -> nn.Module:
        return nn.LSTM(inputs, units)

    def prepare(self, trees: Sequence[Tree]) -> Any:
        paths = []
        for tree in trees:
            inputs = self.inputs(tree)
            for leaf in tree.leaves():
                path = [leaf]
                while path[-1]:
                    path.append(tree.parents[path[-1]])
                paths.append(inputs[path[::-1]])
        return pack_sequence(paths, enforce_sorted=False)

    def forward(self, paths: Any) -> Tensor:
        _, (h, c) = self.core(paths)
        return torch.cat([h[0], c[0]], dim=1)
