"""Seconds an epoch and peak memory as the corpus grows, each size in a process of its own.

    python benchmarks/training_scale.py 2000 20000 200000

The corpora are CLWritten's training trees over and over, each copy with its words drawn anew.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from treeprune import CompressionModule
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import CLWritten
from treeprune.training.command import run_command
from treeprune.trees.brackets import format_tree

HELD_OUT = 50


def write_corpus(folder: Path, size: int) -> None:
    examples = load_corpus(CLWritten(), annotator=1, parser="auto").train
    words, chance = [word for example in examples for word in example.source], random.Random(0)
    splits = ["validation"] * HELD_OUT + ["test"] * HELD_OUT + ["train"] * size
    with (folder / "rows.jsonl").open("w") as rows, (folder / "rows.ptb").open("w") as trees:
        for split, example in zip(splits, islice(cycle(examples), len(splits)), strict=True):
            source = chance.choices(words, k=len(example.keep))
            kept = " ".join(word for word, keep in zip(source, example.keep, strict=True) if keep)
            row = {"text": " ".join(source), "summaries": [kept], "split": split}
            print(json.dumps(row), file=rows)
            print(format_tree(example.tree.with_words(source)), file=trees)


def train(folder: str, overrides: list[str]) -> None:
    """The whole of `treeprune train`, for one epoch, with a clock on the epoch."""
    moments = []
    CompressionModule.on_train_start = CompressionModule.on_train_end = lambda _: moments.append(
        time.perf_counter()
    )
    corpus = ["corpus=custom", f"corpus.path='{folder}/rows.jsonl'", "embedding.epochs=1"]
    once = ["trainer.max_epochs=1", "logger=none", f"output_dir='{folder}/run'"]
    run_command([*corpus, *once, *overrides])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{moments[1] - moments[0]:.1f} s an epoch, {megabytes:.0f} MB")


def main() -> None:
    overrides = [argument for argument in sys.argv[1:] if "=" in argument]
    if sys.argv[1] == "--train":
        train(sys.argv[2], overrides)
        return
    for size in [int(argument) for argument in sys.argv[1:] if "=" not in argument]:
        with tempfile.TemporaryDirectory() as folder:
            write_corpus(Path(folder), size)
            print(f"{size} trees: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "--train", folder, *overrides], check=True)


if __name__ == "__main__":
    main()
