"""Launchers, several processes, and runs that die."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run

COMMAND = [sys.executable, "-m", "treeprune", "train"]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def assert_same_training(first, second):
    for ours, theirs in zip(read_run(first).seeds, read_run(second).seeds, strict=True):
        assert ours.test == pytest.approx(theirs.test)
        for row, other in zip(ours.history, theirs.history, strict=True):
            assert row == pytest.approx(other, rel=1e-4)
        files = (run / f"seed_{ours.seed}/model/weights.safetensors" for run in (first, second))
        assert_close(*map(load_file, files), atol=1e-3, rtol=0)


def wait_for(found, process):
    while not found():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def test_two_processes_in_a_job_train_what_one_does_with_a_plugin(train, plugins, tmp_path):
    # This size leaves a last batch of one sentence in training.
    options = ["batch_size=23", "seeds=2", "head=focal", "callbacks=learning_rate_monitor"]
    options += ["logger=csv", "scheduler=plateau", "trainer.gradient_clip_val=0.1"]
    sweep = ["-m", "hydra/launcher=submitit_local", "trainer=ddp_cpu", "output_dir=ddp"]
    assert not train(*options, *sweep).failures
    (alone,) = train(*options).folders
    assert_same_training(alone, tmp_path / "ddp" / alone.name)


def test_a_killed_run_goes_on_to_the_same_result_in_the_same_group(
    train, treeprune, tmp_path, small
):
    options = [*small, "trainer.max_epochs=20", "seeds=2", "patience=9", "model.dropout=0.1"]
    arguments = [*options, "logger=wandb", "output_dir=killed"]
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        wait_for(lambda: list(tmp_path.glob("killed/checkpoint*")), process)
        process.kill()
    result = treeprune("train", *arguments)
    assert "Going on after epoch" in result.stderr
    (whole,) = train(*options).folders
    for file in ("predictions.jsonl", "metrics.json", "model/weights.safetensors"):
        for seed in ("seed_0", "seed_1"):
            ours, theirs = (run / seed / file for run in (tmp_path / "killed", whole))
            assert ours.read_bytes() == theirs.read_bytes()
    group = whole.name.partition("-seed")[0].encode()
    logs = [path.read_bytes() for path in tmp_path.glob("killed/wandb/offline-run-*/*.wandb")]
    assert sum(group in log for log in logs) >= 3


@pytest.mark.skipif(sys.platform != "linux", reason="finds the job in /proc/locks")
def test_a_killed_job_does_not_end_its_sweep(tmp_path, small):
    sweep = ["-m", "hydra/launcher=submitit_local", "logger=none", "patience=null"]
    arguments = [*COMMAND, *small, *sweep, "trainer.max_epochs=2,100000"]
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        killed = set()
        while process.poll() is None:
            for checkpoint in tmp_path.glob("runs/*/checkpoint*"):
                if "100000" in (checkpoint.parent / "config.yaml").read_text():
                    for pid in holders(checkpoint.parent / ".lock") - killed:
                        os.kill(pid, signal.SIGKILL)
                        killed.add(pid)
            time.sleep(0.1)
        message = process.stderr.read()
    assert process.returncode == 1
    assert "1 of the jobs failed" in message
    assert len(list(tmp_path.glob("runs/*/summary.json"))) == 1
    assert "ended early" in write_report(tmp_path / "runs")


def holders(lock):
    """The processes that hold a lock of this test's own run folder."""
    inode = f":{lock.stat().st_ino} " if lock.exists() else "no lock"
    with open("/proc/locks") as locks:  # noqa: PTH123
        return {int(line.split()[4]) for line in locks if inode in line and "->" not in line}


def test_a_full_disk_gets_one_line_and_loses_nothing(train, treeprune, small):
    options = [*small, "seeds=2", "trainer.stack=1", "logger=none", "output_dir=run"]
    (folder,) = train(*options).folders
    before = {path: path.read_bytes() for path in folder.glob("seed_*/*.json*")}
    for unfinished in ("summary.json", "seed_1/metrics.json"):
        (folder / unfinished).unlink()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        result = treeprune("train", *options)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("error: Cannot write")
    assert not list(folder.rglob("*.partial"))
    train(*options)
    assert {path: path.read_bytes() for path in before} == before


def test_several_nodes_need_their_processes_started(treeprune, small):
    result = treeprune("train", *small, "trainer=ddp_cpu", "trainer.num_nodes=2")
    assert result.returncode == 2
    assert "srun or torchrun" in result.stderr


@needs_cuda
@pytest.mark.parametrize("graphs", ["false", "true"])
@pytest.mark.parametrize("head", ["binary", "vectorial"])
def test_a_gpu_trains_what_a_cpu_does(train, graphs, head):
    options = ["seeds=3", "trainer.max_epochs=5", "patience=2", f"head={head}"]
    (cpu,) = train(*options, "trainer=cpu").folders
    (gpu,) = train(*options, "trainer=gpu", f"trainer.cuda_graphs={graphs}", "output_dir=g").folders
    assert_same_training(cpu, gpu)
