"""Discourse trees, and the DS trees that have a parse below each sentence (Daumé and Marcu, 2).

A discourse tree is a `Tree` whose tags are such as Nuc:span and Sat:context, and whose leaves are
the texts of its units.
"""

import re
from collections.abc import Sequence

from treeprune.trees.brackets import ROOT
from treeprune.trees.tree import Tree

NUCLEUS, SATELLITE = "Nuc", "Sat"
SPAN = f"{NUCLEUS}:span"
SENTENCE = "-"
"""This leaf label stands for a whole sentence."""


def discourse_tag(nuclearity: str, relation: str) -> str:
    """Make a tag such as Sat:elaboration.

    Only the relation's class is kept, so elaboration-additional becomes elaboration.
    """
    name = re.match(r"[^\W_]+", relation.strip().lower())
    return f"{nuclearity}:{name[0] if name else 'span'}"


def nuclearity(label: str) -> str | None:
    """Return Nuc or Sat for a discourse node's label, and None for any other label."""
    kind, colon, _ = label.partition(":")
    return kind if colon and kind in (NUCLEUS, SATELLITE) else None


def with_units(tree: Tree, keep: Sequence[bool]) -> Tree:
    """Keep only the chosen units. A node that becomes an only child is merged into its parent."""
    tree = tree.pruned(keep)
    children = tree.children()
    labels, parents, place = [ROOT], [-1], {0: 0}
    for node in range(1, len(tree)):
        parent, label = tree.parents[node], tree.labels[node]
        siblings, below = children[parent], children[node]
        if below and len(siblings) == 1 and (place[parent] or children[below[0]]):
            place[node] = place[parent]
            continue
        # If only satellites are left, the first becomes the nucleus.
        is_orphan = node == siblings[0] and all(
            nuclearity(tree.labels[n]) == SATELLITE for n in siblings
        )
        place[node] = len(labels)
        labels.append(SPAN if below and (is_orphan or len(siblings) == 1) else label)
        parents.append(place[parent])
    return Tree(tuple(labels), tuple(parents))


def merge_units(tree: Tree, sentence_of: Sequence[int]) -> Tree:
    """Merge each sentence's units into one leaf, in the place of its most central unit."""
    depths, promoted = [0] * len(tree), [0] * len(tree)
    for node in range(1, len(tree)):
        parent = tree.parents[node]
        depths[node] = depths[parent] + 1
        is_satellite = nuclearity(tree.labels[node]) == SATELLITE
        promoted[node] = depths[node] if is_satellite else promoted[parent]
    ranks = [promoted[tree.parents[leaf]] for leaf in tree.leaves()]
    central: dict[int, int] = {}
    for unit, sentence in enumerate(sentence_of):
        if ranks[unit] < ranks[central.setdefault(sentence, unit)]:
            central[sentence] = unit
    merged = with_units(tree, [central[s] == unit for unit, s in enumerate(sentence_of)])
    return merged.with_words([SENTENCE] * len(central))


def graft(discourse: Tree, sentences: Sequence[Tree]) -> Tree:
    """Build the DS tree: replace each leaf with the branches below its sentence's root."""
    parses = dict(zip(discourse.leaves(), sentences, strict=True))
    labels: list[str] = []
    parents: list[int] = []
    place = {-1: -1}
    for node, (label, parent) in enumerate(zip(discourse.labels, discourse.parents, strict=True)):
        if node in parses:
            shift = len(labels) - 1
            labels += parses[node].labels[1:]
            parents += [p + shift if p else place[parent] for p in parses[node].parents[1:]]
        else:
            place[node] = len(labels)
            labels.append(label)
            parents.append(place[parent])
    return Tree(tuple(labels), tuple(parents))


def has_discourse(tree: Tree) -> bool:
    return len(tree) > 2 and tree.parents[2] == 1 and nuclearity(tree.labels[1]) is not None


def ungraft(tree: Tree) -> tuple[Tree, list[Tree]]:
    """Split a DS tree into its discourse tree and its parses.

    A single sentence's parse counts as a discourse of one unit.
    """
    if not has_discourse(tree):
        return Tree((ROOT, SPAN, SENTENCE), (-1, 0, 1)), [tree]
    labels, parents, place, sentences = [ROOT], [-1], {0: 0}, []
    node = 1
    while node < len(tree):
        place[node] = len(labels)
        labels.append(tree.labels[node])
        parents.append(place[tree.parents[node]])
        stop = node + 1
        if nuclearity(tree.labels[stop]) is None:
            while stop < len(tree) and tree.parents[stop] >= node:
                stop += 1
            below = (parent - node for parent in tree.parents[node + 1 : stop])
            sentences.append(Tree((ROOT, *tree.labels[node + 1 : stop]), (-1, *below)))
            labels.append(SENTENCE)
            parents.append(place[node])
        node = stop
    return Tree(tuple(labels), tuple(parents)), sentences
