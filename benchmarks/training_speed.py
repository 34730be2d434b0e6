"""Time whole training epochs on CLWritten, side by side, after checking that gradients agree.

    python benchmarks/training_speed.py
    python benchmarks/training_speed.py trainer=gpu trainer.cuda_graphs=true

Arguments are overrides, as for `treeprune train`.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch
from pytorch_lightning import Callback
from torch.testing import assert_close
from tree_lstm_baselines import ByLevel, ByNode, ByPath, first_seed

from treeprune import BestPerSeed
from treeprune.training.config.composing import Composer
from treeprune.training.lightning.batches import ExampleBatch
from treeprune.training.lightning.checkpoint import Resumable
from treeprune.training.run import plan_run

SETTINGS = ["corpus=clwritten", "memory_size=250", "seeds=10", "patience=null"]
WARM_EPOCHS, TIMED_EPOCHS = 2, 3


def now() -> float:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


class Clock(Callback):
    """An epoch lasts until the next begins, so that it includes its checkpoint."""

    def __init__(self) -> None:
        self.steps, self.starts = [], []

    def on_train_epoch_start(self, *_) -> None:
        self.starts.append(now())

    def on_validation_start(self, *_) -> None:
        self.steps.append(now() - self.starts[-1])

    def on_train_end(self, *_) -> None:
        self.epochs = np.diff([*self.starts, now()])


def run_treeprune(run):
    """Fit as `treeprune train` does, with a clock."""
    module, best, clock = (
        run.family.module(run.family.task.seeds),
        BestPerSeed(patience=None),
        Clock(),
    )
    with tempfile.TemporaryDirectory() as folder:
        resumable = Resumable(Path(folder) / "checkpoint.safetensors", None)
        options = {"resumable": resumable, "loggers": [], "shown": "validation/t"}
        run.fitter.fit(module, run.family.task.data, callbacks=[best, clock], **options)
    return best, clock


def time_baseline(model, batches, settings, epochs: int) -> float:
    rate, decay = settings.optimizer.learning_rate, settings.optimizer.weight_decay
    optimizer = torch.optim.Adam(model.weights, lr=rate, weight_decay=decay, fused=True)
    prepared, seconds = [model.batch(examples) for examples in batches], []
    for _ in range(epochs):
        start = now()
        for batch in prepared:
            optimizer.zero_grad()
            model.loss(batch).backward()
            optimizer.step()
        seconds.append(now() - start)
    return median(seconds[-TIMED_EPOCHS:])


def check_gradients(network, baselines, examples) -> None:
    batch = ExampleBatch(examples).share(network, None, rank=0, processes=1)
    losses = network.losses(batch.inputs, network(batch.inputs), batch.keep)
    ours = first_seed(torch.autograd.grad(losses.mean(), list(network.parameters())))
    for model in baselines:
        theirs = torch.autograd.grad(model.loss(model.batch(examples)), model.weights)
        assert_close(ours, list(theirs), atol=1e-6, rtol=1e-3)


def needed_flops(network, batches) -> float:
    """U once a branch, forward and twice backward; W once a label, forward and once backward."""
    _, inputs, gates = network.encoder.cell.w.shape
    forests = [network.batch([example.tree for example in batch]).forests[0] for batch in batches]
    rows = sum(
        3 * len(f.branches) * gates // 4 + 2 * len(f.distinct_labels) * inputs for f in forests
    )
    return 2 * rows * gates


def multiply_rate(device) -> float:
    """The best that PyTorch, or on a CPU NumPy, reaches on large square matrices."""
    square = torch.rand(2048, 2048, device=device)
    rates = []
    for matrix in [square, np.asarray(square)] if square.is_cpu else [square]:
        for _ in range(6):
            start = now()
            matrix @ matrix
            rates.append(2 * len(matrix) ** 3 / (now() - start))
    return max(rates)


def main() -> None:
    epochs = WARM_EPOCHS + TIMED_EPOCHS
    overrides = [*SETTINGS, f"trainer.max_epochs={epochs}", *sys.argv[1:]]
    run = plan_run(settings := Composer().settings(overrides))
    run.fitter.hardware.check()
    device = torch.device("cuda" if run.fitter.hardware.uses_gpu() else "cpu")
    torch.backends.cudnn.allow_tf32 = False
    corpus = run.family.task.data.read()
    order = np.random.default_rng(settings.data_seed).permutation(len(corpus.train))
    shuffled, size = [corpus.train[n] for n in order], settings.batch_size
    batches = [shuffled[start : start + size] for start in range(0, len(shuffled), size)]

    (module := run.family.module([0])).build(run.family.task.data)
    network = module.network.to(device)
    network.use_compiled_cells(settings.trainer.compiled)
    by_node, by_level, by_path = (kind(network).to(device) for kind in (ByNode, ByLevel, ByPath))
    check_gradients(network, [by_node, by_level, by_path], batches[0])
    print("All four compute the same gradients.")

    seconds = {
        "1. one call a node": time_baseline(by_node, batches, settings, 1),
        "2. one call a level": time_baseline(by_level, batches, settings, epochs),
        "3. nn.LSTM over paths": time_baseline(by_path, batches, settings, 1),
    }
    best, clock = run_treeprune(run)
    for name, times in [
        ("4. treeprune, whole epoch", clock.epochs),
        ("   steps alone", clock.steps),
    ]:
        seconds[name] = median(times[WARM_EPOCHS:]) / settings.seeds
    if settings.trainer.cuda_graphs:
        plain, _ = run_treeprune(
            plan_run(Composer().settings([*overrides, "trainer.cuda_graphs=false"]))
        )
        losses = ([curve.train_losses for curve in each.curves] for each in (best, plain))
        assert_close(*losses, atol=1e-3, rtol=0)
        print("CUDA graphs give the plain path's losses.")
    flops, rate = needed_flops(network, batches), multiply_rate(device)
    seconds[f"floor: {flops / 1e9:.0f} GFLOP at {rate / 1e9:.0f} a second"] = flops / rate

    where = (
        torch.cuda.get_device_name()
        if device.type == "cuda"
        else f"{torch.get_num_threads()} threads"
    )
    print(
        f"\nSeconds an epoch for one model, on {where}; treeprune trains {settings.seeds} at once."
    )
    for name, value in seconds.items():
        print(f"{name:36}{value:8.3f}{seconds['2. one call a level'] / value:8.2f}×")


if __name__ == "__main__":
    main()
