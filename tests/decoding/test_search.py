"""The dynamic programs against brute force."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.decoding.rendering import render
from treeprune.decoding.rules.constraints import document_rules
from treeprune.decoding.rules.overruling import OVERRULING_MARGIN
from treeprune.decoding.rules.rule import Priority
from treeprune.decoding.search.goals import ByteLimit, Threshold, WordLimit
from treeprune.decoding.search.pruner import NoRoomError, Pruner
from treeprune.decoding.search.sharing import allocate_sizes
from treeprune.decoding.units import matched_pairs
from treeprune.text.tokens import Token
from treeprune.trees.brackets import parse_tree

LEAVES = st.sampled_from(
    [
        *["(DT the)", "(NN café)", "(NNP Ann)", "(VBD ran)", "(RB not)", "(IN of)", "(CC and)"],
        *["(CD 3)", "(JJ extraordinary)", "(, ,)", "(. .)", "(-LRB- -LRB-)", "(-RRB- -RRB-)"],
    ]
)
PHRASES = st.recursive(
    LEAVES,
    lambda below: st.builds(
        "({} {})".format,
        st.sampled_from(["S", "NP", "VP", "PP", "SBAR"]),
        st.lists(below, min_size=2, max_size=3).map(" ".join),
    ),
    max_leaves=4,
)


@st.composite
def documents(draw):
    first, second = draw(PHRASES), draw(PHRASES)
    brackets = draw(st.sampled_from([[f"(S {first} {second})"], [first, second]]))
    trees = [parse_tree(f"(ROOT {text})") for text in brackets]
    text, tokens = "", []
    for tree in trees:
        for n, word in enumerate(tree.words()):
            # Wider gaps between sentences are charged in full even if they come to stand first.
            gaps = [" ", " ", " ", "\u00a0 ", "", ""] if n else [" "]
            text += draw(st.sampled_from(gaps)) if text else ""
            tokens.append(Token(word, len(text), len(text) + len(word)))
            text += word
    scores = draw(st.lists(st.floats(0, 1), min_size=len(tokens), max_size=len(tokens)))
    return Document(text, tuple(tokens), tuple(trees), tuple(scores))


def obeys(rule, kept):
    def some(units):
        return any(kept[unit] for unit in units)

    return some(rule.needs) or not (some(rule.given) and some(rule.also_given or rule.given))


def brute_force(pruner, goal, constraints):
    """Every subset that fits, narrowed by one priority after another while any is left."""
    document = pruner.document
    pairs = matched_pairs(document.text, document.tokens)
    rules = document_rules(document, pruner.units, pairs, OVERRULING_MARGIN)
    candidates = [
        kept
        for kept in product([False, True], repeat=len(pruner.units))
        if all(stays or not forced for stays, forced in zip(kept, pruner.forced, strict=True))
        and (isinstance(goal, Threshold) or goal.admits(render(document, pruner.passages, kept)))
    ]
    for priority in Priority if constraints else []:
        own = [rule for rule in rules if rule.priority is priority]
        better = [kept for kept in candidates if all(obeys(rule, kept) for rule in own)]
        if priority is Priority.NOT_EMPTY:
            better = [kept for kept in better if any(kept)] or better
        candidates = better or candidates
    return candidates


GOALS = st.one_of(
    st.integers(1, 5).map(lambda n: (WordLimit(n), {"max_words": n})),
    st.integers(1, 30).map(lambda n: (ByteLimit(n), {"max_bytes": n})),
    st.floats(0, 1).map(lambda p: (Threshold(p), {"threshold": p})),
)


@settings(max_examples=400)
@given(documents(), GOALS, st.booleans(), st.sampled_from([(), (), ("ran",), ("the café",)]))
def test_the_pruning_is_the_best_of_all(document, request, constraints, keep):
    goal, limit = request
    options = Options(**limit, keep=keep, constraints=constraints)
    pruner = Pruner(document, keep=keep, constraints=constraints)
    if not isinstance(goal, Threshold) and goal.admits(document.text):
        assert pruner.prune(options).text == document.text
        return
    candidates = brute_force(pruner, goal, constraints)
    if not candidates:
        with pytest.raises(NoRoomError):
            pruner.prune(options)
        return

    def gain(kept):
        chosen = zip(pruner.units, pruner.scores, kept, strict=True)
        return sum(goal.gain(unit, score) for unit, score, stays in chosen if stays)

    pruning = pruner.prune(options)
    kept = tuple(pruning.keep[unit.tokens[0]] for unit in pruner.units)
    assert kept in candidates
    assert gain(kept) == pytest.approx(max(map(gain, candidates)), abs=1e-7)


CURVES = st.lists(st.one_of(st.just(-np.inf), st.floats(0, 9)), min_size=1, max_size=5)


@given(st.lists(CURVES.map(np.array), min_size=1, max_size=4), st.integers(0, 9))
def test_a_small_allowance_is_shared_out_exactly(curves, allowance):
    def gain(sizes):
        return sum(curve[size] for curve, size in zip(curves, sizes, strict=True))

    every = product(*(range(len(curve)) for curve in curves))
    best = max(gain(sizes) for sizes in every if sum(sizes) <= allowance)
    sizes = allocate_sizes(curves, allowance)
    if best == -np.inf:
        assert sizes is None
    else:
        assert sum(sizes) <= allowance
        assert gain(sizes) == pytest.approx(best)


def test_a_large_allowance_is_shared_out_nearly_exactly():
    random = np.random.default_rng(0)
    scores = -np.sort(-random.random((300, 20)) * random.random((300, 1)))
    curves = [np.concatenate([[0], row.cumsum()]) for row in scores]
    sizes = allocate_sizes(curves, 2000)
    assert sum(sizes) == 2000
    best = np.sort(scores.ravel())[-2000:].sum()
    assert sum(c[size] for c, size in zip(curves, sizes, strict=True)) == pytest.approx(best)
