"""Launchers, several processes, and runs that die."""

import os
import resource
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace

import pytest
import submitit
import torch
import wandb
from offline_wandb import assert_one_group_with_the_averages_of
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune import CompressionModule, InputError, TreeDataModule
from treeprune.registry import MODELS
from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run
from treeprune.training.config.composing import Composer
from treeprune.training.lightning.builder import Step
from treeprune.training.lightning.processes import Hardware
from treeprune.training.run import plan_run
from treeprune.training.sweeps import launching
from treeprune.training.sweeps.worker import free_slot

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


WATCHER = """
import os, signal
from hydra.experimental.callback import Callback

class Watcher(Callback):
    def on_job_start(self, config, **_):
        with open("started", "a") as file:
            print(config.memory_size, "WANDB_SERVICE" in os.environ, file=file)
        if config.memory_size == 1:
            os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def watched(tmp_path, monkeypatch):
    """Note each job that a launcher starts, and kill those with one unit of memory."""
    (tmp_path / "watcher.py").write_text(WATCHER)
    monkeypatch.syspath_prepend(tmp_path)
    return "+hydra.callbacks.watcher._target_=watcher.Watcher"


def test_a_ddp_job_trains_what_one_process_does_while_its_sibling_is_killed(
    train, plugins, watched, tmp_path, monkeypatch
):
    # submitit would wait 15 seconds for a dead job's result to cross a network file system.
    monkeypatch.setattr(submitit.Job, "_results_timeout_s", 0.5)
    # This size leaves a last batch of one sentence in training.
    options = ["batch_size=89", "seeds=10", "head=focal", "callbacks=learning_rate_monitor"]
    options += ["scheduler=plateau", "trainer.gradient_clip_val=0.1", "trainer.max_epochs=2"]
    options += ["model=lstm", "embedding.learn_tags=true"]
    (alone,) = train(*options, "logger=csv").folders
    # This starts W&B's service here, and names its socket in the environment.
    wandb.setup().ensure_service()
    assert "WANDB_SERVICE" in os.environ
    sweep = ["-m", "hydra/launcher=submitit_local", "trainer=ddp_cpu", "memory_size=1,8", watched]
    (failure,) = train(*options, *sweep, "logger=wandb", "output_dir=ddp").failures
    started = sorted((tmp_path / "started").read_text().splitlines())
    assert started == ["1 False", "1 False", "8 False"]
    assert "ended early" in failure.message
    assert "ended early" in write_report(tmp_path / "ddp")
    assert_same_training(alone, tmp_path / "ddp" / alone.name)
    assert_one_group_with_the_averages_of(alone, [tmp_path / "ddp" / alone.name])


def test_a_sweep_launches_the_recipes_that_it_starts_from(train, watched, tmp_path):
    (tmp_path / "conf" / "experiment").mkdir(parents=True)
    small = "# @package _global_\nmemory_size: 8\ntrainer: {max_epochs: 1}\nembedding: {epochs: 2}"
    (tmp_path / "conf/experiment/first.yaml").write_text(small)
    train("--config-dir", "conf", "-m", "seed=1,2", "start_from=runs/first", watched)
    assert len((tmp_path / "started").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("devices", "expected"), [(1, [[0], [1], [2], [3]]), (2, [[0, 1], [2, 3]])]
)
def test_jobs_side_by_side_get_their_own_of_four_gpus(tmp_path, monkeypatch, devices, expected):
    settings = Composer().settings([f"trainer.devices={devices}", f"output_dir='{tmp_path}/a'"])
    hardware = plan_run(settings).fitter.hardware
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(launching, "cpu_count", lambda: 64)

    def gpus_of_a_new_job(stack):
        slot = stack.enter_context(free_slot(tmp_path))
        own = plan_run(settings, gpu_slot=slot).fitter.hardware
        return own.trainer_arguments()["devices"]

    assert launching.jobs_side_by_side(hardware) == (16 if devices == 1 else 2)
    with ExitStack() as later:
        with ExitStack() as first:
            taken = [gpus_of_a_new_job(first), *(gpus_of_a_new_job(later) for _ in expected[1:])]
        assert taken == expected
        assert gpus_of_a_new_job(later) == expected[0], "it should take those that came free"


def test_deterministic_kernels_can_be_switched_off(tmp_path, monkeypatch):
    fitters = [
        plan_run(Composer().settings([*own, f"output_dir='{tmp_path}'"])).fitter
        for own in ([], ["trainer.deterministic=false"])
    ]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert [fitter._arguments([], {})["deterministic"] for fitter in fitters] == [True, False]


def test_srun_with_a_count_of_tasks_is_taken_or_explained(monkeypatch):
    step = {"NTASKS": 2, "STEP_NUM_TASKS": 2, "PROCID": 1, "LOCALID": 1, "NODEID": 0}
    for name, value in (step | {"STEP_NUM_NODES": 1, "JOB_ID": 7}).items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    (hardware := Hardware("cpu", 2)).check()
    assert not hardware.is_leader()
    (environment,) = hardware.trainer_arguments()["plugins"]
    environment.validate_settings(num_devices=2, num_nodes=1)
    assert (environment.global_rank(), environment.world_size()) == (1, 2)
    monkeypatch.setenv("SLURM_STEP_NUM_NODES", "2")
    with pytest.raises(InputError, match="-N 1 --ntasks-per-node 2"):
        hardware.check()


@pytest.mark.parametrize("model", [*MODELS.built_in[:5], "pretrained"])
def test_a_step_leaves_no_tensor_behind_on_the_cpu(model, tiny_encoder):
    """The meta device refuses a CPU tensor, as a GPU would."""
    keys, seeds = {"name": model, "dropout": 0.1}, [0, 1]
    if model == "pretrained":
        keys, seeds = keys | {"encoder": str(tiny_encoder), "tree_pass": True}, [0]
    vectors = {"name": "fasttext", "epochs": 1, "buckets": 50, "tune": True}
    module = CompressionModule(keys, memory_size=4, seeds=seeds, embedding=vectors)
    module.build(data := TreeDataModule(train_share=0.1))
    share = next(iter(data.val_dataloader())).share(module.to("meta").network, None, 0, 1)
    if model == "pretrained":
        # The encoder reads its mask's values, which a meta tensor lacks.
        assert {own.device.type for own in vars(share.inputs).values() if torch.is_tensor(own)} == {
            "meta"
        }
        module.network.encoder.set_attn_implementation("eager")
        mask = torch.zeros(len(share.inputs.mask), 1, 1, share.inputs.mask.shape[1], device="meta")
        share = replace(share, inputs=replace(share.inputs, mask=mask))
    outputs = module.builder.outputs(module.network, share.inputs, [0], [0], Step(0, 0, 0))
    module.builder.losses(module.network, share.inputs, outputs, share.keep).sum().backward()
    assert {p.grad.device.type for p in module.parameters() if p.grad is not None} == {"meta"}


def test_a_killed_run_goes_on_to_the_same_result_in_the_same_group(
    train, treeprune, tmp_path, small
):
    options = [*small, "trainer.max_epochs=12", "seeds=2", "patience=9", "model.dropout=0.1"]
    arguments = [*options, "logger=wandb", "output_dir=killed"]
    # With a cache of its own, this also shows that two processes train the same word vectors.
    environment = os.environ | {"TREEPRUNE_CACHE": str(tmp_path / "cache")}
    command = [*COMMAND, *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE
    ) as process:
        wait_for(lambda: list(tmp_path.glob("killed/checkpoint*")), process)
        process.kill()
    result = treeprune("train", *arguments)
    assert "Going on after epoch" in result.stderr
    assert "copy the input" in result.stdout
    (whole,) = train(*options).folders
    for file in ("predictions.jsonl", "metrics.json", "model/weights.safetensors"):
        for seed in ("seed_0", "seed_1"):
            ours, theirs = (run / seed / file for run in (tmp_path / "killed", whole))
            assert ours.read_bytes() == theirs.read_bytes()
    group = whole.name.partition("-seed")[0].encode()
    logs = [path.read_bytes() for path in tmp_path.glob("killed/wandb/offline-run-*/*.wandb")]
    assert sum(group in log for log in logs) >= 3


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
