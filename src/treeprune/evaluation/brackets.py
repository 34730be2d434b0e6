"""Labelled bracket scores for a parser, after EVALB."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from treeprune.trees.tree import Tree

_PUNCTUATION = {",", ":", ".", "``", "''"}


def _brackets(tree: Tree, gold: Tree) -> Counter[tuple[str, int, int]]:
    position = list(accumulate((tag not in _PUNCTUATION for tag in gold.word_tags()), initial=0))
    return Counter(
        (tree.labels[node], position[words.start], position[words.stop])
        for node, words in tree.phrases().items()
        if position[words.start] < position[words.stop]
    )


def bracket_metrics(predicted: Sequence[Tree], gold: Sequence[Tree]) -> dict[str, float]:
    """Return percentages pooled over all trees, ignoring roots and the gold trees' punctuation."""
    shared = found = wanted = right_tags = words = 0
    for ours, theirs in zip(predicted, gold, strict=True):
        guess, truth = _brackets(ours, theirs), _brackets(theirs, theirs)
        shared += (guess & truth).total()
        found += guess.total()
        wanted += truth.total()
        right_tags += sum(a == b for a, b in zip(ours.word_tags(), theirs.word_tags(), strict=True))
        words += len(theirs.leaves())
    return {
        "bracket_f1": 200 * shared / max(found + wanted, 1),
        "bracket_precision": 100 * shared / max(found, 1),
        "bracket_recall": 100 * shared / max(wanted, 1),
        "tag_accuracy": 100 * right_tags / words,
    }
