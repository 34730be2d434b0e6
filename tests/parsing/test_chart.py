import numpy as np
import pytest
from example_trees import trees
from hypothesis import given
from hypothesis import strategies as st

from treeprune.evaluation.brackets import bracket_metrics
from treeprune.parsing.chart import best_spans, labelled_spans, tree_of_spans
from treeprune.parsing.treebanks import with_whole_hyphenated_words
from treeprune.trees.brackets import format_tree, parse_tree


def every_bracketing(first, last):
    if first == last:
        yield [(first, last)]
    for split in range(first, last):
        for left in every_bracketing(first, split):
            for right in every_bracketing(split + 1, last):
                yield [(first, last), *left, *right]


@given(words=st.integers(1, 7), seed=st.integers(0, 999))
def test_cky_finds_the_best_of_all_bracketings(words, seed):
    gains = np.random.default_rng(seed).standard_normal((words, words), np.float32)

    def total(spans):
        return sum(max(gains[span], 0) for span in spans)

    every = list(every_bracketing(0, words - 1))
    assert best_spans(gains) in every
    assert total(best_spans(gains)) == pytest.approx(max(map(total, every)), abs=1e-5)


@given(trees())
def test_a_tree_is_rebuilt_from_its_spans(tree):
    labels = {(n, n): "" for n in range(len(tree.words()))} | labelled_spans(tree)
    spans = [(*span, labels[span]) for span in sorted(labels, key=lambda s: (s[0], -s[1]))]
    assert tree_of_spans(spans, tree.words(), tree.word_tags()) == tree


def test_bracket_scores_worked_out_by_hand():
    gold = parse_tree("(S (NP (D a) (N b)) (VP (V c) (NP (N d))) (. .))")
    ours = parse_tree("(S (NP (D a)) (VP (V b) (VP (V c) (NP (N d)) (. .))))")
    assert bracket_metrics([ours], [gold]) == pytest.approx(
        {"bracket_precision": 60, "bracket_recall": 75, "bracket_f1": 200 / 3, "tag_accuracy": 80}
    )


def test_hyphenated_words_are_joined_for_training():
    tree = parse_tree("(NP (ADJP (RB up) (HYPH -) (IN to) (HYPH -) (NN date)) (NN news))")
    joined = "(ROOT (NP (JJ up-to-date) (NN news)))"
    assert format_tree(with_whole_hyphenated_words(tree)) == joined
