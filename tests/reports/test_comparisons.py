import csv
import io
import json
from dataclasses import replace
from functools import partial

import example_runs
import pytest
from example_runs import OUTPUTS, REFERENCE, SOURCE, seed_result
from scipy import stats

from treeprune import InputError
from treeprune.reports.comparisons import (
    baseline_table,
    comparison_table,
    find_group,
    interval_table,
)
from treeprune.reports.formats import as_csv, as_json, as_markdown, as_text
from treeprune.reports.latex import as_latex
from treeprune.reports.rate_plot import mean_curve, rate_figure
from treeprune.reports.results import by_corpus
from treeprune.reports.scores import score_corpora
from treeprune.runs.groups import Group, pool

PERFECT = [REFERENCE] * 4
# Four different sentences, because the rows of one are resampled together.
write_run = partial(example_runs.write_run, sources=[SOURCE.replace("j", end) for end in "xyzj"])


def shared_tests(runs):
    return score_corpora(by_corpus(pool(runs)), on_error=pytest.fail)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """`more` averages accuracies of 100, 95, 85 and 75; `plain` has 100, 90, 70 and 50."""
    folder = tmp_path_factory.mktemp("runs")
    more = {"label": "more data", "checksum": "more", "fitted": PERFECT}
    return [
        write_run(folder / "plain", fitted=OUTPUTS),
        write_run(folder / "more_0", [seed_result(0)], **more),
        write_run(folder / "more_1", [seed_result(1)], outputs=PERFECT, **more),
        write_run(folder / "lstm", model={"name": "lstm"}),
        write_run(folder / "other", title="Other", prefix="z "),
    ]


def test_intervals_cover_seeds_as_well_as_sentences(runs):
    table = interval_table(shared_tests(runs))
    rows = {
        (row["corpus"], row["system"]): row
        for row in json.loads(as_json([table]))["intervals"]["rows"]
    }
    more = rows["CLWritten", "more data"]
    assert (more["seeds"], more["accuracy"]["mean"]) == (2, 88.75)
    of_sentences = stats.ttest_1samp([100, 95, 85, 75], 0).confidence_interval()
    assert more["accuracy"]["low"] < of_sentences.low
    assert more["covers"] == "sentences and seeds"
    assert rows["CLWritten", "lstm"]["covers"] == "sentences, not seeds"
    assert "4 sentences of CLWritten; 4 sentences of Other" in table.note
    assert more["f1_at_gold_length"] == {"mean": 100, "low": 100, "high": 100}
    assert "f1_at_gold_length" not in rows["CLWritten", "lstm"]
    for format in (as_text, as_markdown, as_latex):
        assert "100.0, 100.0" in format([table])


def test_a_run_stands_for_its_configuration_only_under_the_folder(runs):
    folder, run = runs[0].path.parent, runs[1].path
    assert len(find_group(run, folder, pool(runs)).seeds) == 2
    assert len(find_group(run.relative_to(folder), folder, pool(runs)).seeds) == 2
    assert len(find_group(run, runs[0].path, pool(runs[:1])).seeds) == 1
    with pytest.raises(InputError, match="typo does not exist"):
        find_group(folder / "typo", folder, pool(runs))
    with pytest.raises(InputError, match="not a finished run"):
        find_group(folder, folder, pool(runs))


def test_a_comparison_is_b_minus_a_whatever_each_was_trained_on(runs):
    table = comparison_table(*pool(runs[:3]))
    row = next(csv.DictReader(io.StringIO(as_csv([table]))))
    assert (row["metric"], row["a"], row["b"]) == ("accuracy", "77.5", "88.75")
    assert row["difference"] == "11.25"
    assert float(row["difference_low"]) < 11.25 < float(row["difference_high"])
    assert float(row["difference_p_uncorrected"]) < float(row["difference_p"])
    assert "Holm's method for this table's 4 comparisons" in table.note
    for format in (as_text, as_markdown, as_latex, as_csv, as_json):
        assert "sentences, not seeds" in format([table])
    assert "A: td_tree_lstm (1 seed). B: more data (2 seeds)" in table.title


def test_a_baseline_meets_every_configuration_with_its_test_rows(runs):
    table = baseline_table(pool(runs)[0], shared_tests(runs))
    found = {row["system"]: row["accuracy_difference"] for row in table.rows}
    assert {name: each.mean for name, each in found.items()} == {"lstm": 0, "more data": 11.25}
    assert "7 comparisons" in table.note
    assert {row["covers"] for row in table.rows} == {"sentences, not seeds"}
    assert "other test rows: 1 configuration." in table.note
    with pytest.raises(InputError, match="no other configuration"):
        baseline_table(pool(runs)[0], shared_tests(runs[:1]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"s3"', '"t3"', 'only one has the id "s3"'),
        ('["a b c d e"]', '["a b"]', 'the reference with the id "s0" differs'),
    ],
)
def test_other_test_rows_are_refused(runs, tmp_path, old, new, message):
    run = write_run(tmp_path / "run")
    for path in run.path.rglob("*.jsonl"):
        path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        comparison_table(pool(runs)[0], Group((run,)))


def test_predictions_that_are_cut_short_cost_only_their_own_row(runs, tmp_path):
    cut = write_run(tmp_path / "cut", outputs=OUTPUTS[:3], memory_size=1)
    errors = []
    (test,) = score_corpora(by_corpus(pool([runs[0], cut])), on_error=errors.append)
    assert len(test.systems) == 1 and "3 of the 4 test rows" in str(errors[0])


def test_a_curve_is_the_mean_of_the_seeds_that_have_one(runs):
    def seed(number, *points):
        names = ("threshold", "compression_rate", "f1")
        curve = [dict(zip(names, point, strict=True)) for point in points]
        return replace(seed_result(number), rate_curve=curve)

    seeds = (seed(0, (0.2, 90, 70), (0.8, 40, 60)), seed(1, (0.8, 50, 64), (0.2, 80, 72)), seed(2))
    assert mean_curve(Group((replace(runs[0], seeds=seeds),))) == [(85, 71), (45, 62)]
    assert mean_curve(Group((runs[0],))) == []


def test_the_plot_shows_the_best_on_validation_and_says_so(runs):
    sweep = [
        replace(runs[0], seeds=(seed_result(0, t=n / 10),), config=runs[0].config | {"size": n})
        for n in range(10)
    ]
    first, second = rate_figure(shared_tests([*sweep, runs[-1]])).axes
    assert [text.get_text() for text in first.get_legend().get_texts()] == [
        *(f"td_tree_lstm, size={n}" for n in range(9, 1, -1)),
        *("copy the input", "first words", "gold rate, 70.0"),
    ]
    assert "8 best of 10" in first.get_title("left") and second.get_title("left") == "Other"


def test_the_annotators_of_one_sentence_are_one_piece_of_evidence(tmp_path):
    sources = [SOURCE.upper(), SOURCE, SOURCE, SOURCE]
    a = write_run(tmp_path / "a", sources=sources)
    b = write_run(tmp_path / "b", sources=sources, outputs=PERFECT, memory_size=9)
    # The differences are 0 on one sentence, and 10, 30 and 50 on the other.
    found = comparison_table(*pool([a, b])).rows[0]["difference"]
    assert found.mean == 22.5 and found.p_uncorrected > 0.4


def compare(folder, runs, a, b):
    return comparison_table(*(find_group(folder / name, folder, pool(runs)) for name in (a, b)))


def test_two_runs_of_one_configuration_are_compared_on_their_own_seeds(tmp_path, caplog):
    runs = [
        write_run(tmp_path / "a", [seed_result(0), seed_result(1)]),
        write_run(tmp_path / "b", [seed_result(2), seed_result(3)], outputs=PERFECT),
        write_run(tmp_path / "c", list(map(seed_result, [1, 4, 6])), outputs=PERFECT),
    ]
    table = compare(tmp_path, runs, "a", "b")
    found = table.rows[0]["difference"]
    expected = stats.ttest_rel([100] * 4, [100, 90, 70, 50])
    assert (found.mean, found.p_uncorrected) == pytest.approx((22.5, expected.pvalue))
    assert "seeds 0-1" in table.title and "seeds 2-3" in table.title and not caplog.text

    table = compare(tmp_path, runs, "a", "c")
    assert table.rows[0]["difference"].mean == 22.5 and "seeds 4+6" in table.title
    assert "share 1 seed, which only A keeps" in caplog.text

    found = compare(tmp_path, runs, "a", "a").rows[0]["difference"]
    assert (found.mean, found.low, found.high, found.p) == (0, 0, 0, 1)
    assert "every difference is 0" in caplog.text


def test_a_run_that_records_no_documents_takes_those_of_the_other(tmp_path):
    old = write_run(tmp_path / "old")
    new = write_run(tmp_path / "new", outputs=PERFECT, memory_size=9)
    path = new.path / "references.jsonl"
    rows = zip(map(json.loads, path.read_text().splitlines()), "xxyy", strict=True)
    path.write_text("\n".join(json.dumps(row | {"document": name}) for row, name in rows))
    table = comparison_table(*pool([old, new]))
    expected = stats.ttest_rel([100, 100], [95, 60]).pvalue
    assert table.rows[0]["difference"].p_uncorrected == pytest.approx(expected)
    assert "2 documents" in table.note


def test_a_run_with_several_summaries_is_scored_on_the_first(tmp_path):
    run = write_run(tmp_path / "run", title="Google")
    path = run.path / "references.jsonl"
    path.write_text(path.read_text().replace('"a b c d e"]', '"a b c d e", "f"]'))
    (row,) = interval_table(shared_tests([run])).rows
    assert (row["corpus"], row["accuracy"].mean) == ("Google", 77.5)
