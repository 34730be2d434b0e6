"""The curve of F1 against compression rate, checked by trying every threshold."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
from example_decisions import write_decided_run
from example_runs import seed_result, write_run
from hypothesis import given
from hypothesis import strategies as st

from treeprune.evaluation.thresholds import ThresholdSweep
from treeprune.reports.rate_plot import RATES, exact_curve, rate_figure
from treeprune.reports.results import by_corpus
from treeprune.reports.scores import score_corpora
from treeprune.runs.groups import pool
from treeprune.trees.tree import flat_tree

WORDS = st.tuples(st.sampled_from("abc"), st.booleans(), st.sampled_from([0, 0.2, 0.5, 0.97, 1]))


def f1(output, reference):
    unmatched = list(reference)
    for word in output:
        if word in unmatched:
            unmatched.remove(word)
    size = len(output) + len(reference)
    return 200 * (len(reference) - len(unmatched)) / size if size else 100


def brute_force(sentences):
    """Each sentence is a list of (word, whether the reference keeps it, score)."""
    points = []
    for threshold in sorted({2, *(p for own in sentences for _, _, p in own)}, reverse=True):
        rates, scores = [], []
        for own in sentences:
            output = [word for word, _, p in own if p >= threshold]
            rates.append(100 * len(output) / len(own))
            scores.append(f1(output, [word for word, keep, _ in own if keep]))
        points.append((fmean(rates), fmean(scores)))
    return np.array(points).T


@given(st.lists(st.lists(WORDS, min_size=1, max_size=7), min_size=1, max_size=5))
def test_the_sweep_gives_what_trying_every_threshold_does(sentences):
    sources, keeps, scores = ([[word[n] for word in own] for own in sentences] for n in range(3))
    found = ThresholdSweep(sources, keeps).curve(scores)
    np.testing.assert_allclose(found, brute_force(sentences), atol=1e-9)


def random_run(path, rng, count, **config):
    """Write a run of two seeds, and return it with each seed's sentences."""
    words = {f"{path.name}.{n}": rng.choice(list("abcd"), 3 + n).tolist() for n in range(count)}
    rows = {k: (flat_tree(own), rng.integers(0, 2, len(own)).tolist()) for k, own in words.items()}
    seeds = [{k: rng.random(len(own)).round(1).tolist() for k, own in words.items()} for _ in "01"]
    sentences = [
        [list(zip(words[key], rows[key][1], scores[key], strict=True)) for key in words]
        for scores in seeds
    ]
    return write_decided_run(path, rows, seeds, **config), sentences


def test_folds_share_a_threshold_and_seeds_are_averaged_at_equal_rates(tmp_path):
    rng = np.random.default_rng(0)
    first, ours = random_run(tmp_path / "a", rng, 2, folds=2, fold=0)
    second, theirs = random_run(tmp_path / "b", rng, 5, folds=2, fold=1)
    (group,) = pool([first, second])
    seeds = [np.interp(RATES, *brute_force(a + b)) for a, b in zip(ours, theirs, strict=True)]
    np.testing.assert_allclose(exact_curve(group), np.mean(seeds, axis=0), atol=1e-9)


def joined_lines(run):
    (axes,) = rate_figure(score_corpora(by_corpus(pool([run])), pytest.fail)).axes
    lines = [line for line in axes.lines if line.get_linestyle() == "-"]
    return lines, axes.get_legend().get_title().get_text()


def test_the_line_reaches_a_peak_that_lies_beyond_the_fixed_thresholds(tmp_path):
    rows = {"s": (flat_tree("abcd"), [1, 1, 0, 0])}
    run = write_decided_run(tmp_path / "run", rows, [{"s": [0.999, 0.998, 0.997, 0.996]}])
    (line,), key = joined_lines(run)
    assert max(line.get_xydata().tolist(), key=lambda point: point[1]) == pytest.approx([50, 100])
    assert "Line" in key and "Dots" not in key


def test_the_few_points_of_a_run_without_probabilities_are_not_joined(tmp_path):
    points = [{"threshold": t, "compression_rate": 100 - 90 * t, "f1": 70} for t in (0.1, 0.9)]
    run = write_run(tmp_path / "run", [replace(seed_result(0), rate_curve=points)])
    lines, key = joined_lines(run)
    assert lines == [] and "Dots" in key and "Line" not in key


def test_damaged_probabilities_cost_the_line_and_are_named(tmp_path, caplog):
    run, _ = random_run(tmp_path / "run", np.random.default_rng(0), 2)
    (run.path / "seed_1" / "probabilities.jsonl").write_text("")
    assert joined_lines(run)[0] == []
    assert "probabilities.jsonl is damaged" in caplog.text
