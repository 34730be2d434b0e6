"""Trees flattened by depth, so that a top-down cell runs once a level."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True, slots=True)
class Paths:
    """What a cell unfolds over for one sentence. Every parent comes before its children."""

    labels: Sequence[int]
    parents: Sequence[int]
    outputs: Sequence[int]
    """The node that stands for each word."""


@dataclass(frozen=True)
class Forest:
    """Many sentences' nodes, ordered by depth. A branch is a node that has children."""

    distinct_labels: Tensor
    labels: Tensor
    """[nodes], each a position in distinct_labels."""
    parents: Tensor
    """[nodes], each a position in branches; -1 for a root."""
    branches: Tensor
    """[branches], each a node."""
    outputs: Tensor
    """[words], each a node."""
    node_starts: tuple[int, ...]
    """Level d holds the nodes from node_starts[d] up to node_starts[d + 1]."""
    branch_starts: tuple[int, ...]

    def levels(self) -> list[tuple[slice, slice]]:
        """Each level's part of the nodes, and of the branches."""
        bounds = zip(pairwise(self.node_starts), pairwise(self.branch_starts), strict=True)
        return [(slice(*nodes), slice(*branches)) for nodes, branches in bounds]

    def to(self, device: torch.device) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {name: v.to(device) for name, v in values.items() if isinstance(v, Tensor)}
        return replace(self, **moved)  # type: ignore[arg-type]


def build_forest(sentences: Iterable[Paths]) -> Forest:
    """Flatten sentences into a forest.

    A top-down state depends only on the labels from the root down, so nodes with equal root paths
    become one node.
    """
    node_of: dict[tuple[int, int], int] = {}
    depths: list[int] = []
    outputs: list[int] = []
    for sentence in sentences:
        merged: list[int] = []
        for label, parent in zip(sentence.labels, sentence.parents, strict=True):
            above = merged[parent] if parent >= 0 else -1
            node = node_of.setdefault((above, label), len(node_of))
            if node == len(depths):
                depths.append(depths[above] + 1 if above >= 0 else 0)
            merged.append(node)
        outputs.extend(merged[node] for node in sentence.outputs)

    order = np.argsort(depths, kind="stable")
    position = np.argsort(order)
    parents, labels = np.array(list(node_of), dtype=np.int64)[order].T
    parents = np.where(parents < 0, -1, position[parents])
    branches = np.unique(parents[parents >= 0])
    distinct_labels, labels = np.unique(labels, return_inverse=True)
    node_starts = np.concatenate([[0], np.cumsum(np.bincount(depths))])
    return Forest(
        distinct_labels=torch.from_numpy(distinct_labels),
        labels=torch.from_numpy(labels),
        parents=torch.from_numpy(np.where(parents < 0, -1, np.searchsorted(branches, parents))),
        branches=torch.from_numpy(branches),
        outputs=torch.from_numpy(position[outputs]),
        node_starts=tuple(node_starts.tolist()),
        branch_starts=tuple(np.searchsorted(branches, node_starts).tolist()),
    )
