"""Count wrong keeps and wrong drops by constituent, tag, depth and sentence length."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from treeprune.reports.error_analysis.evidence import Evidence
from treeprune.trees.tree import Tree

Nodes = NDArray[np.int64]
_MOST_RANGES = 12


@dataclass(frozen=True)
class Tally:
    """A tally counts the errors among some nodes. Each list has a mean over seeds for each run."""

    name: str
    nodes: Nodes
    to_keep: int
    to_drop: int
    wrong_keeps: list[float]
    wrong_drops: list[float]
    alone_right: list[float]
    """With two runs, this counts where one is right and the other wrong, over all seed pairs."""


@dataclass(frozen=True)
class Breakdown:
    name: str
    unit: str
    rows: list[Tally]


def breakdowns(evidence: Evidence) -> list[Breakdown]:
    trees = [sentence.tree for sentence in evidence.sentences]
    phrases = (
        (tree.labels[node], start + node)
        for tree, start in zip(trees, evidence.starts, strict=True)
        for node in tree.phrases()
    )
    tags = (tag for tree in trees for tag in tree.word_tags())
    depths = [depth for tree in trees for depth in _word_depths(tree)]
    lengths = [len(sentence.keep) for sentence in evidence.sentences for _ in sentence.keep]
    tables = [
        ("Constituent", "Phrases", _commonest_first(phrases)),
        ("Tag", "Words", _commonest_first(zip(tags, evidence.words, strict=True))),
        ("Depth", "Words", _in_ranges(depths, evidence.words)),
        ("Length", "Words", _in_ranges(lengths, evidence.words)),
    ]
    return [
        Breakdown(name, unit, [tally(evidence, *row) for row in rows.items()])
        for name, unit, rows in tables
    ]


def tally(evidence: Evidence, name: str, nodes: Nodes) -> Tally:
    reference = evidence.reference[nodes]
    wrong = [(own.kept[:, nodes] != reference).mean(axis=0) for own in evidence.choices]
    pairs = zip(wrong, wrong[::-1], strict=True) if len(wrong) == 2 else ()
    return Tally(
        name,
        nodes,
        to_keep=int(reference.sum()),
        to_drop=int((~reference).sum()),
        wrong_keeps=[float(own[~reference].sum()) for own in wrong],
        wrong_drops=[float(own[reference].sum()) for own in wrong],
        alone_right=[float((1 - own) @ other) for own, other in pairs],
    )


def seed_disagreement(kept: NDArray[np.bool_]) -> float | None:
    """Return the percentage of nodes on which two seeds of one run differ, over all such pairs."""
    seeds, votes = len(kept), kept.sum(axis=0)
    if seeds < 2:
        return None
    return float(200 * (votes * (seeds - votes)).mean() / (seeds * (seeds - 1)))


def _word_depths(tree: Tree) -> list[int]:
    """Count the phrases above each word, which leaves out the root and the word's tag."""
    depths = [0] * len(tree)
    for node in range(1, len(tree)):
        depths[node] = depths[tree.parents[node]] + 1
    return [max(depths[leaf] - 2, 0) for leaf in tree.leaves()]


def _commonest_first(named: Iterable[tuple[str, int]]) -> dict[str, Nodes]:
    found = defaultdict(list)
    for name, node in named:
        found[name].append(node)
    return {name: np.array(found[name]) for name in sorted(found, key=lambda n: -len(found[n]))}


def _in_ranges(values: Sequence[int], nodes: Nodes) -> dict[str, Nodes]:
    """Sort nodes into ranges of one round width. The last is open, so outliers add no rows."""
    usual = np.percentile(values, 95)
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(width for width in widths if usual < width * _MOST_RANGES)
    places = np.minimum(np.array(values) // width, _MOST_RANGES - 1)
    ranges = {}
    for place in np.unique(places):
        low, high = place * width, (place + 1) * width - 1
        closed = str(low) if width == 1 else f"{low}–{high}"
        ranges[f"{low}+" if place == _MOST_RANGES - 1 else closed] = nodes[places == place]
    return ranges
