import json

import pytest
from example_runs import seed_result, write_config, write_run

from treeprune import InputError
from treeprune.runs import folder
from treeprune.runs.identity import configuration


def test_a_run_reads_back_as_written(tmp_path):
    seeds = [seed_result(3, t=0.6), seed_result(4, t=0.8), seed_result(5, t=9.0, rate=5.0)]
    run = write_run(tmp_path / "run", seeds)
    assert list(run.seeds) == seeds
    assert run.config["optimizer"]["weight_decay"] == 3e-6
    assert run.corpus.unknown_word_share == 12.5
    assert run.best_seed.seed == 4, "seed 5 has a greater t only by deleting nearly everything"


@pytest.mark.parametrize(("values", "mean", "std"), [([70, 72, 74], 72, 2), ([70], 70, 0)])
def test_the_summary_has_the_mean_and_sample_deviation(tmp_path, values, mean, std):
    run = write_run(tmp_path / "run", [seed_result(n, accuracy=v) for n, v in enumerate(values)])
    summary = json.loads((run.path / "summary.json").read_text())
    assert summary["test"]["accuracy"] == {"mean": mean, "std": std}
    assert summary["format_version"] == 1
    assert "torch" in summary["versions"]


def test_finishing_clears_an_earlier_failure(tmp_path):
    run = write_run(tmp_path / "run")
    folder.write_failure(run.path, "out of memory")
    assert folder.read_failure(run.path) == "out of memory"
    folder.write_summary(
        run.path, seeds=run.seeds, corpus=run.corpus, data_checksum="", parser="", baselines={}
    )
    assert folder.read_failure(run.path) is None


def test_an_unfinished_run_is_not_read(tmp_path):
    write_config(tmp_path / "run")
    with pytest.raises(InputError, match="not a finished run"):
        folder.read_run(tmp_path / "run")


def test_configuration_keeps_only_what_changes_a_seed():
    bookkeeping = {"seed": 1, "seeds": 2, "output_dir": "x", "logger": {"name": "csv"}}
    config = {"data_seed": 3, "trainer": {"max_epochs": 4, "devices": 2}, **bookkeeping}
    assert configuration(config) == {"data_seed": 3, "trainer": {"max_epochs": 4}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("summary.json", '{"format_version": 2}', "format version 2.*Upgrade"),
        ("summary.json", '{"format_version": 1}', "damaged: seeds is missing"),
        ("summary.json", "[]", "damaged"),
        ("summary.json", '{"format_ver', "line 1: not valid JSON"),
        ("config.yaml", "a: 1\nb: [\n", "line 3: this is not valid YAML"),
        ("config.yaml", "", "damaged"),
        ("seed_0/metrics.json", '{"seed": "first"}', "damaged: seed is of the wrong kind"),
    ],
)
def test_a_newer_or_damaged_file_is_named(tmp_path, name, content, message):
    run = write_run(tmp_path / "run")
    (run.path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        folder.read_run(run.path)
