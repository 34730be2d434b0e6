import json

from example_runs import REFERENCE, write_run
from typer.testing import CliRunner

from treeprune.cli.app import app


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_report_prints_the_format_that_it_also_saves(tmp_path):
    write_run(tmp_path / "run")
    page = printed("report", tmp_path, "--format", "markdown")
    assert page == (tmp_path / "report/report.md").read_text(encoding="utf-8")
    assert "(f1_by_rate.png)" in page


def test_a_comparison_is_printed_alone_and_saved_with_the_report(tmp_path):
    a = write_run(tmp_path / "a").path
    b = write_run(tmp_path / "b", outputs=[REFERENCE] * 4, memory_size=9).path
    options = ["--compare", a, b, "--baseline", b, "--format", "json"]
    tables = json.loads(printed("report", tmp_path, *options))
    assert list(tables) == ["comparison", "baseline"]
    assert tables["comparison"]["rows"][0]["difference"]["mean"] == 22.5
    assert tables["baseline"]["rows"][0]["accuracy_difference"]["mean"] == -22.5
    saved = json.loads((tmp_path / "report/report.json").read_text(encoding="utf-8"))
    assert saved["comparison"] == tables["comparison"] and "results" in saved


def test_score_reads_a_runs_own_files(tmp_path):
    run = write_run(tmp_path / "run").path
    files = [run / "seed_0/predictions.jsonl", run / "references.jsonl"]
    page = printed("score", *files, "--metrics", "accuracy,ssa", "--format", "json")
    assert json.loads(page)["metrics"] == {"accuracy": 77.5, "ssa": 55}
    assert "nrefs:2|annotator:all" in printed("score", *files, files[1], "--annotator", "all")


def test_a_wrong_call_gets_one_line(treeprune):
    for call in [("report", ".", "--format", "pdf"), ("score", "missing.txt", "missing.jsonl")]:
        result = treeprune(*call)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
