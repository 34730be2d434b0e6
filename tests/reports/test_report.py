import csv
import html
import io
import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from example_runs import seed_result, write_config, write_run
from markdown_it import MarkdownIt

from treeprune import InputError
from treeprune.files.writing import write_jsonl
from treeprune.reports import report as reporting
from treeprune.reports.examples import accuracy_classes
from treeprune.reports.report import run_overview, write_report
from treeprune.runs.folder import write_failure

AWKWARD = r"=1+1 | <b>x</b> *a* _b_ [c](d) `e` &amp; 5% $x^$ #1 {y} \z ~ -- [red] é 語 😀 "


def report(folder):
    return json.loads(write_report(folder, "json"))


def column(table, name):
    cells = [row.get(name) for row in table["rows"]]
    return [cell["mean"] if isinstance(cell, dict) else cell for cell in cells]


def write_spoken(folder, annotator, seeds):
    title, corpus = f"CLSpoken{annotator}", {"name": "clspoken"}
    write_run(folder / title, seeds, title=title, corpus=corpus, annotator=annotator)


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes most of a small report's time."""
    for name in ("draw_accuracy_classes", "draw_f1_by_rate"):
        monkeypatch.setattr(reporting, name, lambda _: {})


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    write_run(folder / "a", [seed_result(0, t=0.7, accuracy=99)], memory_size=200)
    write_run(
        folder / "b", [seed_result(0, t=0.8, accuracy=72), seed_result(1, t=0.1, accuracy=74)]
    )
    write_run(folder / "c", [seed_result(0, t=0.9)], head={"name": "vectorial"}, memory_size=300)
    write_run(folder / "d", [seed_result(0, accuracy=68)], model={"name": "lstm", "dropout": 0.0})
    for annotator, accuracy in [(1, 78), (2, 84), (3, 72)]:
        seeds = [seed_result(seed, accuracy=accuracy + seed) for seed in range(3)]
        write_spoken(folder / "spoken", annotator, seeds)
    write_config(folder / "stopped")
    write_failure(folder / "crashed", "out of memory")
    write_config(folder / "a" / "wandb" / "files")
    (write_run(folder / "newer").path / "summary.json").write_text('{"format_version": 7}')
    return folder, report(folder)


def test_only_the_settings_that_differ_get_columns(sweep):
    row = sweep[1]["results"]["rows"][0]
    assert list(row)[:6] == ["corpus", "model", "head", "memory_size", "seeds", "validation_t"]
    assert column(sweep[1]["results"], "model")[4:6] == ["copy the input", "first words"]


def test_runs_that_are_left_out_are_named(sweep):
    reasons = {row["run"]: row["reason"] for row in sweep[1]["left_out"]["rows"]}
    assert reasons.keys() == {"crashed", "newer", "stopped"}
    assert reasons["crashed"] == "failed: out of memory"
    assert "version 7" in reasons["newer"]
    assert reasons["stopped"].startswith("unfinished")


def test_the_papers_tables_select_on_validation_and_quote_the_paper(sweep):
    tables = sweep[1]
    assert column(tables["table_2"], "t")[:2] == [0.8, 0.7711]
    assert column(tables["table_3"], "memory_size") == [300, 250]
    assert column(tables["table_4"], "accuracy")[:4] == [73, 73.58, 70, 60]
    assert column(tables["table_4"], "system")[:2] == ["td_tree_lstm", "TD-TreeLSTM (quoted)"]
    assert column(tables["table_1"], "words")[:2] == [30, 8379]


def test_table_5_averages_the_annotators_seed_by_seed(sweep):
    rows = {(row["corpus"], row["system"]): row for row in sweep[1]["table_5"]["rows"]}
    assert rows["CLSpoken (mean)", "td_tree_lstm"]["accuracy"] == {"mean": 79, "std": 1}
    assert rows["CLSpoken (mean)", "TD-TreeLSTM (quoted)"]["accuracy"]["mean"] == 79.89
    assert rows["CLWritten", "lstm"]["accuracy"] == {"mean": 68, "std": None}
    assert rows["CLWritten", "STSG (quoted)"]["f1"]["mean"] == 66.30


def test_one_annotator_is_not_passed_off_as_the_mean(tmp_path, no_plots):
    write_spoken(tmp_path, 2, None)
    rows = report(tmp_path)["table_5"]["rows"]
    assert [row["corpus"] for row in rows if "quoted" not in row["system"]] == ["CLSpoken2"] * 3


def test_examples_and_accuracy_classes(sweep):
    tables = sweep[1]
    assert column(tables["table_6"], "sentence")[1] == "a b c d"
    assert column(tables["table_7"], "sentence")[1] == "f g h i j"
    shares = [cell["mean"] for cell in list(tables["figure_7"]["rows"][0].values())[1:]]
    assert shares == [0, 0, 25, 0, 25, 0, 50]


def test_an_accuracy_class_includes_its_lower_edge():
    shares = accuracy_classes([-20, 39.9, 39.99999999999999, 100])
    assert (shares["<40"], shares["40-50"], shares["90-100"]) == (50, 25, 25)


def test_every_format_is_saved(sweep):
    saved = {path.name: path.read_bytes() for path in (sweep[0] / "report").iterdir()}
    pages = {"report.md", "report.tex", "report.csv", "report.json"}
    assert saved.keys() == pages | {
        "figure7.png",
        "figure7.pdf",
        "f1_by_rate.png",
        "f1_by_rate.pdf",
    }
    assert saved["figure7.png"].startswith(b"\x89PNG")
    rows = list(csv.DictReader(io.StringIO(saved["report.csv"].decode())))
    row = next(row for row in rows if row["table"] == "table_4")
    assert (float(row["accuracy"]), float(row["accuracy_std"])) == pytest.approx((73, 2**0.5))


def test_a_users_corpus_gets_no_quoted_rows_and_its_versions_stay_apart(tmp_path, no_plots):
    for checksum in ("old", "new"):
        write_run(tmp_path / checksum, corpus={"name": "custom"}, checksum=checksum)
    text = write_report(tmp_path)
    assert "quoted" not in text.lower()
    assert "CLWritten (old)" in text and "CLWritten (new)" in text


@pytest.fixture
def awkward(tmp_path):
    write_run(tmp_path / "run", title="=_$x^$", prefix=AWKWARD, corpus={"name": "custom"})
    return tmp_path


def test_users_text_stays_text(awkward):
    text = write_report(awkward)
    saved = {path.name: path.read_bytes() for path in (awkward / "report").iterdir()}
    sentence = AWKWARD + "a b c d"
    markdown = MarkdownIt().enable(["table", "strikethrough"])
    page = markdown.render(saved["report.md"].decode())
    assert f"<td>{html.escape(sentence, quote=False)}</td>" in page
    cells = {cell for row in csv.reader(io.StringIO(saved["report.csv"].decode())) for cell in row}
    assert f"'{sentence}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    assert "[red]" in text
    latex = saved["report.tex"].decode()
    assert r"\&amp; 5\% \$x\textasciicircum{}\$ \#1 \{y\} \textbackslash{}z" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(awkward):
    write_report(awkward)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "report.tex"]
    assert subprocess.run(command, cwd=awkward / "report", check=False).returncode == 0


def test_a_report_that_cannot_be_saved_is_still_returned(tmp_path, caplog, no_plots):
    write_run(tmp_path / "run")
    (tmp_path / "report").write_text("a file in the way")
    assert "Table IV" in write_report(tmp_path)
    assert "not saved" in caplog.text


def test_a_folder_without_a_finished_run_says_why(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        write_report(tmp_path / "typo")
    with pytest.raises(InputError, match=r"no finished run.*treeprune train"):
        write_report(tmp_path)
    write_failure(tmp_path / "run", "out of memory")
    with pytest.raises(InputError, match=r"no finished run.*out of memory"):
        write_report(tmp_path)


def test_the_overview_of_one_configuration_has_baselines_and_samples(tmp_path):
    seeds = [seed_result(seed, accuracy=70 + 2 * seed) for seed in range(3)]
    text = run_overview([write_run(tmp_path / "run", seeds).path])
    assert "72.0±2.0" in text and "copy the input" in text and "first words" in text
    assert sum(line.startswith("output") for line in text.splitlines()) == 3


def test_the_overview_of_a_wide_sweep_fits_100_columns(tmp_path):
    paths = [
        write_run(
            tmp_path / str(size),
            [seed_result(0, accuracy=70), seed_result(1, accuracy=74)],
            memory_size=size,
            optimizer={"learning_rate": 1 / size, "weight_decay": size / 1e8},
        ).path
        for size in (200, 300)
    ]
    text = run_overview(paths)
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("72.0±2.8") == 2
    assert "…" not in text and "samples" not in text


def test_headlines_are_sampled_from_all_folds_and_need_no_validation(tmp_path):
    rouge = dict.fromkeys(["rouge_1", "rouge_2", "rouge_l"], 20.0)
    result = replace(seed_result(0), validation={}, test=seed_result(0).test | rouge)
    for fold in range(3):
        path = write_run(tmp_path / str(fold), [result], folds=3, fold=fold).path
        write_jsonl(path / "references.jsonl", [{"headlines": [f"gold{fold}"]}])
        write_jsonl(path / "seed_0" / "predictions.jsonl", [{"headline": f"ours{fold}"}])
    text = run_overview(sorted(tmp_path.iterdir()))
    assert re.findall(r"(?:ours|gold)(\d)", text) == list("001122")
