"""The real W&B client, checked by reading back its offline files."""

import json
from pathlib import Path

import pytest
import yaml
from offline_wandb import offline_runs

from treeprune.files.locations import packaged
from treeprune.runs.folder import read_run


def test_a_sweep_logs_one_run_a_seed_and_one_summary_a_group(treeprune, tmp_path, small):
    arguments = [
        "train",
        "-m",
        *small,
        "trainer.max_epochs=2",
        "memory_size=4,6",
        "seed=0,2",
        "seeds=2",
    ]
    result = treeprune(*arguments, env={"WANDB_RUN_ID": "shared"})
    assert result.returncode == 0, result.stderr
    assert f"wandb sync {tmp_path}/runs/*/wandb/offline-run-*" in result.stderr
    assert treeprune(*arguments).returncode == 0

    (report,) = offline_runs(tmp_path / "runs" / "report")
    assert {"tables/results", "plots/f1_by_rate"} <= {k.split(".")[0] for k in report["history"][0]}
    runs = [run for folder in tmp_path.glob("runs/demo*") for run in offline_runs(folder)]
    assert len({run["run"].run_id for run in runs}) == len(runs) == 10
    assert len({run["run"].run_group for run in runs}) == 2
    for size in (4, 6):
        folders = tmp_path.glob(f"runs/*-binary-{size}-*")
        stored = {seed.seed: seed for folder in folders for seed in read_run(folder).seeds}
        group = [run for run in runs if run["config"]["memory_size"] == size]
        seeds = {run["config"]["seed"]: run for run in group if run["run"].job_type == "train"}
        assert sorted(seeds) == [0, 1, 2, 3]
        for seed, run in seeds.items():
            curve = [(row["epoch"], row["validation/t"]) for row in run["history"]]
            assert curve == [(row["epoch"], row["validation/t"]) for row in stored[seed].history]
            assert run["run"].display_name == f"memory_size={size}-seed{seed}"
            for name in ("learning_rate", "gradient_norm", "sentences_per_second"):
                assert all(row[f"train/{name}"] > 0 for row in run["history"])
            assert run["summary"]["test/f1"] == stored[seed].test["f1"]

        (summary,) = (run for run in group if run["run"].job_type == "summary")
        mean = sum(seed.test["accuracy"] for seed in stored.values()) / 4
        assert summary["summary"]["test/accuracy_mean"] == pytest.approx(mean)
        assert "test/accuracy_std" in summary["summary"]
        assert "weights.safetensors" in summary["artifacts"]["model"]
        for files in summary["artifacts"].values():
            assert all(Path(own).is_relative_to(tmp_path / "runs") for own in files.values())
        (table,) = summary["files"].glob("media/table/samples*")
        assert len(json.loads(table.read_text("utf-8"))["data"]) == 20


def test_an_agents_run_gets_the_mean_over_the_seeds(treeprune, tmp_path, small):
    sweep = yaml.safe_load((packaged("conf") / "wandb_sweep.yaml").read_text())
    drawn = [f"{key}={values['min']}" for key, values in sweep["parameters"].items()]
    command = [*sweep["command"][1:-1], *drawn, *small, "corpus=demo", "label=Mine"]
    agent = {"WANDB_RUN_ID": "agents", "WANDB_SWEEP_ID": "sweep", "WANDB_PROJECT": "theirs"}
    result = treeprune(*command, env=agent)
    assert result.returncode == 0, result.stderr
    runs = {run["run"].run_id: run for run in offline_runs(tmp_path)}
    assert len(runs) == 4
    assert {run["run"].project for run in runs.values()} == {"theirs"}
    assert [name for name, run in runs.items() if run["run"].sweep_id] == ["agents"]
    assert runs["agents"]["run"].display_name == "Mine-summary"
    seeds = read_run(next(tmp_path.glob("runs/demo*"))).seeds
    mean = sum(seed.validation["t"] for seed in seeds) / 3
    assert runs["agents"]["summary"][sweep["metric"]["name"]] == pytest.approx(mean)


def test_online_without_a_login_says_so_and_never_prompts(treeprune, small):
    result = treeprune("train", *small, "logger.mode=online")
    assert result.returncode == 2
    assert "wandb login" in result.stderr
