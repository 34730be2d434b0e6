from itertools import product

import numpy as np
import pytest
from scipy import stats

from treeprune.evaluation.significance import Estimate, estimate_differences, estimate_means


def exact_p(whole_numbers):
    """Try every way of swapping the two systems, in integers so that ties are exact."""
    sums = [abs(sum(signed)) for signed in product(*((n, -n) for n in whole_numbers))]
    return sum(total >= abs(sum(whole_numbers)) for total in sums) / len(sums)


def test_a_small_test_set_gets_the_exact_p_value():
    rows = np.random.default_rng(1).integers(-3, 6, (20, 8)).tolist()
    rows += [[0] * 8, [1] * 8, [1, 2, -3, 0, 0, 0, 0, 0]]
    # Tenths are inexact in binary, so their ties are the hard case.
    found = estimate_differences({n: np.array(row) / 10 for n, row in enumerate(rows)})
    assert [each.p for each in found.values()] == pytest.approx(list(map(exact_p, rows)))


def test_a_sampled_p_value_is_near_the_exact_one_whichever_system_is_first():
    row = np.array([5, -2, 3, 4, -1, 6, -4, 2, 3, -3, 1, 7, -2, 2, 1])
    forward, backward = estimate_differences({"b-a": row, "a-b": -row}).values()
    assert forward.p == backward.p == pytest.approx(exact_p(row.tolist()), abs=0.01)
    assert (forward.low, forward.high) == pytest.approx((-backward.high, -backward.low))


def test_intervals_follow_normal_theory_and_cover_the_truth():
    samples = np.random.default_rng(2).normal(70, 10, (400, 120))
    found = estimate_means(dict(enumerate(samples))).values()
    low, high = np.array([(each.low, each.high) for each in found]).T
    error = samples.std(axis=1) / 120**0.5
    assert (samples.mean(axis=1) - low) / error == pytest.approx(1.96, abs=0.12)
    assert (high - samples.mean(axis=1)) / error == pytest.approx(1.96, abs=0.12)
    assert np.mean((low < 70) & (high > 70)) == pytest.approx(0.95, abs=0.035)


def test_an_interval_is_repeatable_whatever_is_resampled_with_it():
    row, other = np.random.default_rng(3).random((2, 30))
    alone, joined = estimate_means({"a": row})["a"], estimate_means({"b": other, "a": row})["a"]
    assert (alone.low, alone.high) == pytest.approx((joined.low, joined.high), abs=1e-12)


def test_one_sentence_gives_no_interval():
    assert estimate_differences({"f1": [3.0]}) == {"f1": Estimate(3, None, None, p=1)}


def test_a_paired_test_agrees_with_scipy_used_plainly():
    a, noise = np.random.default_rng(4).normal(0, 10, (2, 150))
    b = a + noise - noise.mean() + 1.5
    found = estimate_differences({"f1": b - a})["f1"]
    interval = stats.bootstrap((b - a,), np.mean, method="percentile", random_state=1)
    assert (found.low, found.high) == pytest.approx(tuple(interval.confidence_interval), abs=0.1)
    assert found.p == pytest.approx(stats.ttest_rel(b, a).pvalue, abs=0.01)


def test_repeating_a_sentence_adds_no_evidence():
    row, names = np.array([3.0, -1, 2, 5, 1, -2, 4, 2]), list("abcdefgh")
    once = estimate_differences({0: row})[0]
    thrice = estimate_differences({0: np.tile(row[::-1], 3)}, sentences=names[::-1] * 3)[0]
    assert (thrice.low, thrice.high, thrice.p) == pytest.approx((once.low, once.high, once.p))


def test_a_sentence_weighs_as_much_as_its_rows():
    found = estimate_means({0: [10, 20, 30, 100]}, sentences=list("aaab"))
    assert found == {0: Estimate(40, 20, 100)}
