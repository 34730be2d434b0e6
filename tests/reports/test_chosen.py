"""Tables, plots and data frames by the user's own keys, and what varying the data adds."""

import io
import json
import re
import shutil
import subprocess
from dataclasses import replace

import matplotlib
import pytest
from example_runs import seed_result, write_run

from treeprune import InputError, load_results, make_plot, make_table
from treeprune.reports.curves import calls_for_log
from treeprune.reports.formats import plain_rows
from treeprune.reports.report import report_contents, report_tables, run_overview

AWKWARD = r"a_b & 5% $x #1 {y} \z [é] ą λ 語"
# By model and memory size: t on validation, and the first seed's test accuracy.
GRID = {
    ("lstm", 10): (0.9, 60),
    ("lstm", 100): (0.5, 90),
    ("lstm", 1000): (0.5, 70),
    ("bilstm", 10): (0.6, 80),
}


def seeds(accuracy, t=0.7):
    results = [seed_result(seed, t=t, accuracy=accuracy + 2 * seed) for seed in range(3)]
    return [replace(own, test=own.test | {"brevity": accuracy / 2}) for own in results]


def rows_of(table):
    (content,) = json.loads(table.to_json()).values()
    return content["rows"]


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    for (model, size), (t, accuracy) in GRID.items():
        trainer = {"gradient_clip_val": 1.0 if model == "bilstm" else None, "devices": 1}
        keys = {"model": {"name": model}, "memory_size": size, "trainer": trainer}
        write_run(folder / f"{model}{size}", seeds(accuracy, t), **keys)
    return folder


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """One model, then a share and two other test sets on which it does better."""
    folder = tmp_path_factory.mktemp("varied")
    write_run(folder / "whole", seeds(70))
    write_run(folder / "tenth", seeds(80, t=0.9), train_share=0.1)
    source = {"trained_on": {"title": "CLWritten", "corpus": {"name": "clwritten"}, "annotator": 1}}
    write_run(folder / "moved", seeds(85), title="CLSpoken1", corpus={"name": "clspoken"}, **source)
    lone = {
        "seeds": [replace(seed_result(0), validation={})],
        "title": "mine",
        "corpus": {"name": "custom", "path": "mine.jsonl"},
        "sentences": {"train": 0, "validation": 0, "test": 4},
    }
    write_run(folder / "lone", **lone, **source)
    config = write_run(folder / "packaged", **lone).path / "config.yaml"
    bare = {"corpus": lone["corpus"], "annotator": 1, "parser": "auto", "seed": 0, "seeds": 1}
    bare |= {"model": {"name": "packaged"}, "trained_on": {"title": "Google"}}
    config.write_text(json.dumps(bare))
    return folder


def test_the_frame_has_a_row_for_each_configuration_and_seed(grid):
    frame = load_results([grid, grid / "lstm10"])
    assert len(frame) == 12
    means = frame.groupby(["model", "memory_size"])["test/accuracy"].mean()
    assert means.to_dict() == {key: accuracy + 2 for key, (_, accuracy) in GRID.items()}
    assert set(frame["train_share"]) == {1.0} and "trainer.devices" not in frame
    assert set(frame["folder"]) == {str(path) for path in grid.iterdir()}


def test_a_cell_is_the_mean_and_deviation_of_its_configuration(grid):
    table = make_table(grid, rows="memory_size", columns="model", metrics="accuracy,brevity")
    rows = {row["memory_size"]: row for row in rows_of(table)}
    assert list(rows) == [10, 100, 1000]
    for (model, size), (_, accuracy) in GRID.items():
        assert rows[size][f"{model}/accuracy"] == {"mean": accuracy + 2, "std": 2}
    assert re.findall(r"\*\*(.*?)\*\*", table.to_markdown()) == ["92.0±2.0", "45.0±0.0"]
    assert plain_rows(table.table)[1][1][:3] == [100, None, None]


def test_a_crowded_cell_is_chosen_on_validation_and_says_so(grid):
    table = make_table(grid, rows="model", metrics="accuracy")
    assert [row["accuracy"]["mean"] for row in rows_of(table)] == [82, 62]
    assert "best of up to 3 configurations by t on validation" in table.to_text()


def test_f1_brings_the_rate_and_copying_and_a_default_shows_its_value(grid):
    table = make_table(grid, rows="trainer.gradient_clip_val", metrics="f1")
    rows = rows_of(table)
    assert [row["trainer.gradient_clip_val"] for row in rows] == ["null", 1.0, "copy the input"]
    assert [row["compression_rate"]["mean"] for row in rows] == [80, 80, 100]
    assert {column for _, column in table.table.bold} == {"f1"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": "memory"}, 'key "memory". Did you mean "memory_size"'),
        ({"metrics": "acuracy"}, 'metric "acuracy".*brevity'),
        ({"where": {"model": "gru"}}, "Choose from: bilstm, lstm"),
        ({"rows": "model", "columns": "model"}, "both"),
        ({"name": "table_9"}, "table_5"),
        ({"label": "a%b"}, "LaTeX label"),
    ],
)
def test_a_mistake_gets_one_line(grid, options, message):
    with pytest.raises(InputError, match=message):
        make_table(grid, **options).to_latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_lone_tables_compile_in_a_plain_document(tmp_path):
    write_run(tmp_path / "a", label=AWKWARD, prefix=AWKWARD)
    write_run(tmp_path / "b", seeds(80), label="b", memory_size=9)
    tables = [make_table(tmp_path, columns="label", caption=AWKWARD, label="tab:a_b")]
    tables += [make_table(tmp_path, name=name) for name in ("results", "table_6")]
    body = "".join(table.to_latex() for table in tables)
    assert r"\textbf{82.0$\pm$2.0}" in tables[1].to_latex()
    page = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}%s\end{document}"
    (tmp_path / "paper.tex").write_text(page % f"\n{body}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "-draftmode", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, check=False).returncode == 0
    assert r"\newlabel{tab:a_b}" in (tmp_path / "paper.aux").read_text(encoding="utf-8")


def test_a_plot_has_a_line_and_a_band_for_each_model_and_no_type_3_font(grid):
    figure = make_plot(grid, "memory_size", metrics="accuracy")
    (axes,) = figure.axes
    lines = [line.get_xydata().tolist() for line in axes.lines if line.get_linestyle() == "-"]
    assert lines == [[[10, 82]], [[10, 62], [100, 92], [1000, 72]]]
    band = {tuple(point) for point in axes.collections[-1].get_paths()[0].vertices}
    assert band == {(10, 60), (10, 64), (100, 90), (100, 94), (1000, 70), (1000, 74)}
    assert axes.get_xscale() == "log"
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/CIDFontType2" in pdf.getvalue() and b"/Type3" not in pdf.getvalue()
    assert matplotlib.rcParams["pdf.fonttype"] == 3


def test_a_plot_of_f1_against_a_category_has_the_rate_and_copying(grid):
    figure = make_plot(grid, "model", lines=[])
    assert [axes.get_ylabel() for axes in figure.axes] == ["test F1", "test rate"]
    assert [text.get_text() for text in figure.axes[0].get_xticklabels()] == ["bilstm", "lstm"]
    (legend,) = figure.legends
    assert legend.get_texts()[-1].get_text() == "copy the input"
    assert "validation" in legend.get_title().get_text()


@pytest.mark.parametrize(
    ("values", "is_log"),
    [([1e-4, 1e-3, 1e-2], True), ([0, 0.1, 10], False), (list(range(50, 501, 50)), False)],
)
def test_the_axis_is_logarithmic_where_the_values_call_for_it(values, is_log):
    assert calls_for_log(values) == is_log


def test_shares_and_other_test_sets_get_tables_and_stay_out_of_the_papers(varied):
    report = report_contents(sorted(varied.iterdir()))
    tables = {table.name: table for table in report.tables}
    for name in ("table_4", "table_5"):
        ours = [row for row in tables[name].rows if isinstance(row.get("seeds"), int)]
        assert [row["accuracy"].mean for row in ours if "quoted" not in row["system"]] == [72]
    assert [row.get("train_share") for row in tables["learning_curve"].rows[:2]] == [0.1, 1.0]
    assert b"/Type3" not in report.pictures["learning_curve.pdf"] + report.pictures["figure7.pdf"]
    filled = {
        row["trained_on"]: [key.removesuffix("/f1") for key in row if key.endswith("/f1")]
        for row in tables["train_by_test"].rows
    }
    assert filled["CLWritten"] == ["CLSpoken1", "CLWritten", "mine"]
    assert filled["Google"] == ["mine"]
    assert [key for key in tables["results"].columns if "trained_on" in key] == ["trained_on"]


def test_a_lone_test_file_leaves_validation_blank_and_cannot_be_chosen_by(varied, tmp_path):
    assert "Test samples" in run_overview([varied / "packaged"])
    (results, *_) = report_tables([varied / "lone", varied / "packaged"])
    assert not any("validation_t" in row for row in results.rows)
    for size in (8, 9):
        write_run(tmp_path / str(size), [replace(seed_result(0), validation={})], memory_size=size)
    with pytest.raises(InputError, match="no validation results"):
        make_table(tmp_path, rows="annotator")


def test_the_command_gives_what_the_function_does(grid, tmp_path, treeprune):
    options = ["--rows", "model", "--where", "memory_size=1e1", "--caption", "Small"]
    treeprune("report", grid, *options, "--output", tmp_path / "t.tex")
    table = make_table(grid, rows="model", where={"memory_size": 10}, caption="Small")
    assert (tmp_path / "t.tex").read_text(encoding="utf-8") == table.to_latex()
    refused = treeprune("report", grid, "--plot", "model", "--rows", "model")
    assert refused.returncode == 2 and "--rows does not go with --plot" in refused.stderr
