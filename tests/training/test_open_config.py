"""Trainer arguments, callbacks, optimisers, schedules and loggers from the config."""

import csv
import math

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune import CompressionModule
from treeprune.runs.folder import read_run
from treeprune.training.command import run_command

STEP_LR = ["+scheduler._target_=torch.optim.lr_scheduler.StepLR", "+scheduler.step_size=1"]


def logged(folder, name):
    with next(folder.rglob("metrics.csv")).open() as file:
        return [float(row[name]) for row in csv.DictReader(file) if row.get(name)]


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        (["scheduler=linear"], [1, 2 / 3, 1 / 3]),
        (["scheduler=cosine"], [(1 + math.cos(math.pi * n / 3)) / 2 for n in range(3)]),
        ([*STEP_LR, "+scheduler.gamma=0.5"], [1, 0.5, 0.25]),
        (["scheduler=plateau", "scheduler.patience=0", "+scheduler.threshold=0.9"], [1, 1, 0.5]),
    ],
)
def test_a_schedule_sets_the_rate(train, options, shares):
    monitor = ["logger=csv", "callbacks=learning_rate_monitor", "optimizer=sgd", "batch_size=9"]
    (folder,) = train(*options, *monitor, "optimizer.learning_rate=1").folders
    assert logged(folder, "lr-SGD") == pytest.approx(shares, abs=0.03)


@pytest.mark.parametrize(
    "options",
    [
        ["scheduler=plateau", "scheduler.patience=0", "scheduler.monitor=t", "seeds=2"],
        [*STEP_LR, "+trainer.val_check_interval=0.5", "+trainer.accumulate_grad_batches=2"],
        ["callbacks=early_stopping", "callbacks.early_stopping.patience=2", "scheduler=cosine"],
    ],
)
def test_an_interrupted_run_goes_on_to_the_same_result(train, interrupt, options):
    options = [*options, "trainer.max_epochs=5", "optimizer.learning_rate=0.05"]
    (whole,) = train(*options).folders
    for _ in range(2):
        interrupt(*options, "output_dir=resumed")
    (resumed,) = train(*options, "output_dir=resumed").folders
    assert read_run(resumed).seeds == read_run(whole).seeds


def test_several_loggers_and_callbacks_and_the_config_repeats_the_run(train):
    other = "+logger.other._target_=pytorch_lightning.loggers.CSVLogger"
    options = ["logger=[csv,tensorboard]", other, "callbacks=[model_checkpoint,early_stopping]"]
    (folder,) = train(*options, "+trainer.limit_val_batches=1").folders
    run = read_run(folder)
    assert list(folder.glob("tensorboard/*/events*"))
    assert len(list(folder.rglob("metrics.csv"))) == 2
    assert (folder / "seed_0" / "curves.csv").exists()
    (path,) = folder.glob("checkpoints/*/*.ckpt")
    module = CompressionModule.load_from_checkpoint(path, weights_only=True)
    stored = load_file(folder / "seed_0/model/weights.safetensors")
    assert_close(module.network.state_dict(), stored)
    # The stored figures are of the whole validation set, though training saw one batch of it.
    gold = run.baselines["copy"]["validation"]["gold_compression_rate"]
    assert run.seeds[0].validation["gold_compression_rate"] == gold
    assert (run.config["optimizer"]["name"], run.config["scheduler"]["name"]) == ("adam", "none")
    (again,) = run_command(["--config-path", str(folder), "output_dir=again"]).folders
    assert read_run(again).seeds == run.seeds


def test_report_and_compress_import_nothing_that_a_config_names(train, treeprune, tmp_path):
    (folder,) = train("callbacks=early_stopping").folders
    (tmp_path / "trap.py").write_text("raise SystemExit(9)")
    config = folder / "config.yaml"
    config.write_text(config.read_text().replace("pytorch_lightning.callbacks", "trap"))
    assert treeprune("report", folder).returncode == 0
    assert treeprune("compress", "--model", folder, "--text", "It rained.").returncode == 0


@pytest.mark.parametrize(
    "option",
    [
        "+trainer.max_steps=3",
        "+trainer.fast_dev_run=true",
        "+trainer.limit_val_batches=0",
        "trainer.precision=64-true",
    ],
)
def test_a_run_that_lightning_cuts_short_or_casts_is_still_tested(train, option):
    (folder,) = train(option, "seeds=2").folders
    assert all(result.test["f1"] > 0 < result.validation["f1"] for result in read_run(folder).seeds)


def test_an_optimizer_that_would_mix_seeds_trains_them_in_turn(train):
    options = ["+optimizer._target_=torch.optim.Adafactor", "trainer.max_epochs=1"]
    (both,), (alone,) = train(*options, "seeds=2").folders, train(*options, "seed=1").folders
    assert read_run(both).seeds[1] == read_run(alone).seeds[0]


def test_only_what_changes_the_result_makes_another_run(train):
    once = "trainer.max_epochs=1"
    same = ["scheduler=none", "optimizer=adam", "+trainer.log_every_n_steps=1"]
    assert train(once).folders == train(once, *same).folders
    assert train(once).folders != train(once, "trainer.gradient_clip_val=0.1").folders
