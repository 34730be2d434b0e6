from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune.corpora.corpus import Example
from treeprune.evaluation.thresholds import rate_curve, threshold_for_rate, tuned_threshold
from treeprune.trees.tree import flat_tree

SCORES = st.lists(st.lists(st.integers(1, 19).map(lambda n: n / 20), min_size=1), min_size=1)


@given(scores=SCORES, rate=st.floats(1, 100))
def test_the_threshold_keeps_as_much_as_the_rate_allows(scores, rate):
    def rate_at(threshold):
        return 100 * fmean(fmean(score >= threshold for score in row) for row in scores)

    reachable = [rate_at(n / 20) for n in range(21)]
    best = max(found for found in reachable if found <= rate + 1e-9)
    assert rate_at(threshold_for_rate(scores, rate)) == pytest.approx(best)


def test_the_curve_and_the_named_targets():
    examples = [Example("1", flat_tree("abcd"), (True, True, False, False))]
    scores = [[0.91, 0.31, 0.21, 0.01]]
    curve = {point["threshold"]: point for point in rate_curve(examples, scores)}
    assert curve[0.5] == {"threshold": 0.5, "compression_rate": 25, "f1": pytest.approx(200 / 3)}
    assert tuned_threshold(examples, scores, "best_f1") == 0.25
    assert tuned_threshold(examples, scores, "gold") == pytest.approx(0.26)
