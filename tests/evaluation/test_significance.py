import numpy as np
import pytest
from scipy import stats

from treeprune.evaluation.significance import (
    Difference,
    Estimate,
    estimate_differences,
    estimate_means,
    holm,
)


def difference(a, b, units=None):
    return estimate_differences({0: (a, b)}, units=units)[0]


def assert_agrees(found, test):
    expected = (*test.confidence_interval(), test.pvalue)
    assert (found.low, found.high, found.p) == pytest.approx(expected)


def test_one_seed_each_gives_the_paired_t_test():
    a, b = np.random.default_rng(0).normal(70, 10, (2, 12))
    assert_agrees(difference(a, b), stats.ttest_rel(b, a))


def test_equal_documents_give_the_paired_t_test_of_their_means():
    a, b = np.random.default_rng(1).normal(70, 10, (2, 5, 8))
    found = difference(a.ravel(), b.ravel(), list("abcdefgh") * 5)
    assert_agrees(found, stats.ttest_rel(b.mean(axis=0), a.mean(axis=0)))


def test_seeds_that_move_every_row_alike_give_welchs_test():
    a, b, rows = np.array([1.0, 2, 4]), np.array([3.0, 9, 4, 12, 7]), np.arange(20.0)
    found = difference(a[:, None] + rows, b[:, None] + rows)
    assert_agrees(found, stats.ttest_ind(b, a, equal_var=False))


def test_a_mean_has_students_interval_over_rows_or_over_seeds():
    scores = np.array([61.0, 64, 70, 66])
    expected = tuple(stats.ttest_1samp(scores, 0).confidence_interval())
    for table in (scores, np.tile(scores[:, None], 4)):
        found = estimate_means({0: table})[0]
        assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("of_seeds", "of_documents", "of_rows"), [(0, 0, 4), (1, 1, 4), (3, 1, 4), (0, 3, 1)]
)
def test_three_seeds_and_twelve_unequal_documents_keep_the_level(of_seeds, of_documents, of_rows):
    random, trials = np.random.default_rng(2), 500
    owners = np.repeat(np.arange(12), [2, 2, 3, 3, 4, 5, 5, 6, 8, 10, 12, 20])
    scores = (
        random.normal(50, of_seeds, (trials, 2, 3, 1))
        + random.normal(0, of_documents, (trials, 2, 1, 12))[..., owners]
        + random.normal(0, of_rows, (trials, 2, 3, len(owners)))
    )
    units = list(map(str, owners))
    means = estimate_means(dict(enumerate(scores[:, 0])), units=units).values()
    tests = estimate_differences(dict(enumerate(scores)), units=units).values()
    assert 0.92 <= np.mean([each.low < 50 < each.high for each in means]) < 1
    assert 0 < np.mean([each.p_uncorrected < 0.05 for each in tests]) <= 0.08
    assert all((each.p_uncorrected < 0.05) != (each.low < 0 < each.high) for each in tests)


def test_a_real_difference_is_found_whichever_system_is_first():
    random = np.random.default_rng(3)
    a, b = random.normal(0, 1, (2, 10, 1)) + random.normal(0, 5, (2, 10, 100))
    forward, backward = difference(a, b + 4), difference(b + 4, a)
    assert forward.p == pytest.approx(backward.p) and forward.p < 0.0001
    assert (forward.low, forward.high) == pytest.approx((-backward.high, -backward.low))
    assert str(forward).endswith("] p<0.0001")


def test_holm_steps_down_and_keeps_the_order():
    # Sorted, they are multiplied by 5, 4, 3, 2 and 1, and none may fall below the one before.
    assert holm([0.04, 0.01, 0.6, 0.011, 0.7]) == pytest.approx([0.12, 0.05, 1, 0.05, 1])
    a, b = np.random.default_rng(4).normal(0, 1, (2, 30))
    found = estimate_differences({"real": (a, b + 1), "none": (a, a)})["real"]
    assert found.p == pytest.approx(2 * stats.ttest_rel(b + 1, a).pvalue)


def test_the_same_runs_do_not_differ():
    scores = np.random.default_rng(5).random((3, 9))
    assert difference(scores, scores.copy()) == Difference(0, 0, 0, 1, 1)


def test_a_constant_difference_gets_the_sign_test():
    a = np.array([0.1, 0.7, 0.3, 0.9])
    assert difference(a, a + 0.1).p == stats.binomtest(4, 4).pvalue


def test_one_sentence_gives_no_interval():
    assert estimate_means({0: [3.0]}) == {0: Estimate(3, None, None)}
    assert difference([1.0], [4.0]) == Difference(3, None, None, 1, 1)


def test_a_unit_weighs_as_much_as_its_rows_and_percentages_stay_in_range():
    assert estimate_means({0: [10, 20, 30, 100]}, units=list("aaab")) == {0: Estimate(40, 0, 100)}
