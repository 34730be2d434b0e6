"""Captions, rounding, page width, and the runs that a table must keep apart."""

import inspect
import json
import shutil
import subprocess

import pytest
from example_runs import seed_result, write_run

from treeprune import InputError, make_plot, make_table
from treeprune.reports.latex import as_latex
from treeprune.reports.options import answer_options
from treeprune.reports.report import run_overview
from treeprune.reports.table import Measure, Table, rounded

RATE = 0.033605327257856726


def answer(folder, **options):
    unset = dict.fromkeys(list(inspect.signature(answer_options).parameters)[1:])
    return answer_options(folder, **unset | options)


def rows_of(table):
    (content,) = json.loads(table.to_json()).values()
    return content["rows"]


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    for name, rate, size in (("a", RATE, 8), ("b", 0.002, 9)):
        write_run(folder / name, optimizer={"learning_rate": rate}, memory_size=size)
    return folder


def test_a_caption_keeps_the_paired_table_and_what_it_compares(search):
    a, b = search / "a", search / "b"
    table = json.loads(answer(search, compare=(a, b), caption="Hi", format="json"))["comparison"]
    assert table["title"] == "Hi" and "A: td_tree_lstm, memory_size=8" in table["note"]
    page = answer(search, baseline=a, label="tab:b", format="latex")
    assert "minus the baseline" in page and r"\label{tab:b}" in page
    with pytest.raises(InputError, match="Add --table"):
        answer(search, compare=(a, b), baseline=a, caption="Hi")
    with pytest.raises(InputError, match=r"is empty.*--compare A B"):
        answer(search, table="comparison")


def test_a_format_against_the_suffix_warns(search, tmp_path, caplog):
    answer(search, metrics="f1", format="csv", output=tmp_path / "z.csv")
    assert "warning" not in caplog.text
    answer(search, metrics="f1", format="latex", output=tmp_path / "z.csv")
    assert "holds latex, though its suffix says csv" in caplog.text


def test_every_key_that_differs_is_shown_and_is_rounded_only_for_people(search):
    key = "optimizer.learning_rate"
    table = make_table(search, metrics="f1")
    assert table.table.columns[:2] == ["memory_size", key]
    assert f"differ in memory_size, {key}." in make_table(search, rows="model").table.note
    across = make_table(search, rows="model", columns=key)
    for page in (table.to_text(), across.to_latex(), run_overview(sorted(search.iterdir()))):
        assert "0.0336" in page and "0.03360" not in page
    assert rows_of(table)[0][key] == RATE and str(RATE) in across.to_csv()
    assert rounded([0.12341, 0.12349, 1234, "-"]) == [0.1234, 0.1235, 1234, "-"]


def test_names_are_rounded_only_for_people(tmp_path):
    for rate in (RATE, 0.002):
        write_run(tmp_path / str(rate), optimizer={"learning_rate": rate})
    table = make_table(tmp_path, name="intervals")
    assert "learning_rate=0.0336 " in table.to_text()
    assert str(RATE) in table.to_csv() and str(RATE) in table.to_json()


def test_training_data_is_never_chosen_among(tmp_path):
    write_run(tmp_path / "own")
    write_run(tmp_path / "moved", [seed_result(0, t=0.9)], trained_on={"title": "mine"})
    write_run(tmp_path / "half", train_share=0.5)
    rows = rows_of(make_table(tmp_path, rows="model", metrics="accuracy"))
    found = [(row["trained_on"], row["train_share"]) for row in rows]
    assert found == [("CLWritten", 0.5), ("CLWritten", 1), ("mine", 1)]
    (legend,) = make_plot(tmp_path, "memory_size", metrics="accuracy", lines=[]).legends
    assert len(legend.get_texts()) == 3


def test_folds_stand_beside_their_evaluations_and_are_not_compared(tmp_path, caplog):
    for fold in range(2):
        write_run(tmp_path / f"f{fold}", folds=2, fold=fold, ids=f"f{fold}")
        source = {"title": "CLWritten", "folds": 2, "fold": fold}
        write_run(tmp_path / f"x{fold}", title="x", trained_on=source)
    rows = rows_of(make_table(tmp_path, name="train_by_test"))[:3]
    assert {row["trained_on"]: [key for key in row if key.endswith("/f1")] for row in rows} == {
        "CLWritten, 2 folds": ["CLWritten, 2 folds/f1"],
        "CLWritten, fold 0 of 2": ["x/f1"],
        "CLWritten, fold 1 of 2": ["x/f1"],
    }
    with pytest.raises(InputError, match="folds 0 and 1 of one cross-validation"):
        answer(tmp_path, compare=(tmp_path / "f0", tmp_path / "f1"), table="comparison")
    twice = (tmp_path / "f0", tmp_path / "f1" / ".." / "f0")
    assert "the same results" in answer(tmp_path / "x0", compare=twice, table="comparison")
    assert "every difference is 0" in caplog.text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_wide_and_long_tables_fit_the_page(tmp_path):
    def table(count):
        row = {"run": "long/path" * 9} | {f"m{n}": Measure(88.8, 8.8) for n in range(count)}
        return Table("wide", "Wide", list(row), [row] * 60)

    (tmp_path / "r.tex").write_text(as_latex([table(2), table(9), table(20)]), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-draftmode", "r.tex"]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == 0
    assert "Overfull" not in (tmp_path / "r.log").read_text(encoding="latin-1")
