"""Every expected value here is worked out on paper from the definitions in docs/reports.md."""

import pytest

from treeprune.evaluation.metrics import (
    Comparison,
    bag_f1,
    corpus_metrics,
    selection_key,
    sentence_metrics,
    trade_off,
)

# Two edits apart: delete "big", and put "today" for "home". They share "the dog ran".
DOG = Comparison(
    source=["the", "big", "dog", "ran", "home", "very", "fast", "today"],
    reference=["the", "dog", "ran", "home"],
    output=["the", "big", "dog", "ran", "today"],
    reference_keep=[True, False, True, True, True, False, False, False],
    output_keep=[True, True, True, True, False, False, False, True],
    output_at_gold_length=["the", "big", "dog", "ran"],
)
PERFECT = Comparison(["yes", "."], ["yes", "."], ["yes", "."])


def test_each_metric_of_one_sentence():
    assert sentence_metrics(DOG) == pytest.approx(
        {
            "accuracy": 75,  # 1 - 2/8
            "ssa": 50,  # 1 - 2/4
            "f1": 200 / 3,  # precision 3/5, recall 3/4
            "compression_rate": 62.5,
            "gold_compression_rate": 50,
            "label_accuracy": 62.5,  # wrong on big, home and today
            "f1_at_gold_length": 75,
        }
    )


def test_ssa_can_be_negative():
    assert sentence_metrics(Comparison(list("abcd"), ["a"], list("abcd")))["ssa"] == -200


def test_an_empty_output_or_reference_has_finite_scores():
    nothing_kept = sentence_metrics(Comparison(list("abcd"), ["a"], []))
    assert (nothing_kept["accuracy"], nothing_kept["ssa"], nothing_kept["f1"]) == (75, 0, 0)
    assert sentence_metrics(Comparison(list("abcd"), [], ["a", "b"]))["ssa"] == -100
    assert bag_f1([], []) == 100


def test_f1_counts_repeats_and_ignores_order():
    assert bag_f1(list("aaab"), list("baac")) == 75


def test_the_corpus_score_is_a_mean_over_sentences_and_t_comes_from_the_means():
    scores = corpus_metrics([DOG, PERFECT])
    assert (scores["accuracy"], scores["compression_rate"]) == (87.5, 81.25)
    assert scores["t"] == pytest.approx(49 / 52)  # (7/8)² / (13/16)
    assert "label_accuracy" not in scores, "only one of the two sentences has labels"


def test_t_matches_the_papers_table_2():
    assert trade_off(74.57, 72.11) == pytest.approx(0.7711, abs=5e-5)
    assert trade_off(30, 0) == 0


def test_results_that_keep_under_half_the_gold_rate_rank_last():
    def key(t, rate):
        return selection_key({"t": t, "compression_rate": rate, "gold_compression_rate": 70})

    assert key(9, 1) < key(2, 34) < key(0.5, 100) < key(0.7, 35)
