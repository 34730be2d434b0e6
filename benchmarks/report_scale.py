"""How the CPU time of `treeprune report` grows with the number of runs.

python benchmarks/report_scale.py
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import yaml

from treeprune.evaluation.metrics import Comparison, corpus_metrics
from treeprune.reports.report import write_report
from treeprune.runs import folder


def write_run(path: Path, number: int, sources: list[list[str]], seeds: int) -> None:
    """Write a configuration of its own, with outputs of its own. Every other one has a label."""
    chance = random.Random(number)
    config = {
        "corpus": {"name": "custom"},
        "model": {"name": ("td_tree_lstm", "lstm", "bilstm")[number % 3], "dropout": 0.0},
        "head": {"name": "binary"},
        "memory_size": 50 * (1 + number % 7),
        "optimizer": {"learning_rate": chance.random() / 100, "weight_decay": 1e-6},
        "embedding": {"name": "word2vec", "tune": True},
        "seeds": seeds,
        "label": f"trial {number}" if number % 2 else None,
    }
    path.mkdir(parents=True)
    (path / folder.CONFIG).write_text(yaml.safe_dump(config))
    rows = [
        {"id": f"d{n // 10}.{n}", "text": " ".join(words), "summaries": [" ".join(words[:14])]}
        for n, words in enumerate(sources)
    ]
    folder.write_references(path, rows)
    results = []
    for seed in range(seeds):
        outputs = [[word for word in words if chance.random() < 0.7] for words in sources]
        pairs = [Comparison(s, s[:14], own) for s, own in zip(sources, outputs, strict=True)]
        scores = corpus_metrics(pairs)
        results.append(folder.SeedResult(seed, 0, scores, scores, []))
        predictions = [
            {"id": row["id"], "compression": " ".join(own)}
            for row, own in zip(rows, outputs, strict=True)
        ]
        folder.write_seed(path, results[-1], predictions)
    copy = corpus_metrics([Comparison(words, words[:14], words) for words in sources])
    sizes = dict.fromkeys(("train", "validation", "test"), len(sources))
    folder.write_summary(
        path,
        seeds=results,
        corpus=folder.CorpusFacts("Synthetic", sizes, 5, 500, 10, 1.0),
        data_checksum="synthetic",
        parser="given",
        baselines={"copy": dict.fromkeys(folder.HELD_OUT_SPLITS, copy)},
    )


def cpu_seconds(runs: Path) -> float:
    start = time.process_time()
    write_report(runs)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs=2, default=(50, 500), metavar=("FEW", "MANY"))
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    few, many = options.runs
    chance = random.Random(0)
    sources = [[f"w{chance.randrange(500)}" for _ in range(20)] for _ in range(options.sentences)]
    with tempfile.TemporaryDirectory() as scratch:
        every = Path(scratch)
        for number in range(many):
            parent = every / "few" if number < few else every
            write_run(parent / str(number), number, sources, options.seeds)
        cpu_seconds(every / "few" / "0")  # Imports are paid once, and would flatter the ratio.
        short, long = cpu_seconds(every / "few"), cpu_seconds(every)
    print(
        f"{few} runs: {short:.1f} s. {many} runs: {long:.1f} s, {long / short:.1f} times as long."
    )


if __name__ == "__main__":
    main()
