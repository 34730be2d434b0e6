import json

from example_runs import write_run


def test_report_prints_the_format_that_it_also_saves(treeprune, tmp_path):
    write_run(tmp_path / "sweep" / "run")
    result = treeprune("report", "sweep", "--format", "markdown")
    assert result.returncode == 0, result.stderr
    assert result.stdout == (tmp_path / "sweep/report/report.md").read_text(encoding="utf-8")


def test_score_reads_a_runs_own_files(treeprune, tmp_path):
    write_run(tmp_path / "run")
    files = ["run/seed_0/predictions.jsonl", "run/references.jsonl"]
    result = treeprune("score", *files, "--metrics", "accuracy,ssa", "--format", "json")
    assert json.loads(result.stdout)["metrics"] == {"accuracy": 77.5, "ssa": 55}


def test_a_wrong_call_gets_one_line(treeprune):
    for call in [("report", ".", "--format", "pdf"), ("score", "missing.txt", "missing.jsonl")]:
        result = treeprune(*call)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
