"""Small run folders with chosen figures, written as training writes them."""

import yaml

from treeprune.runs import folder

SOURCE = "a b c d e f g h i j"
REFERENCE = "a b c d e"
OUTPUTS = [REFERENCE, "a b c d", "a b", "f g h i j"]
"""0, 1, 3 and 5 edits from the reference: accuracies of 100, 90, 70 and 50."""


def metrics(*, accuracy=75.0, t=0.7, rate=80.0):
    return {
        "accuracy": accuracy,
        "ssa": 55.0,
        "f1": 79.0,
        "f1_at_gold_length": 78.0,
        "compression_rate": rate,
        "gold_compression_rate": 70.0,
        "t": t,
    }


def seed_result(seed, *, t=0.7, rate=80.0, accuracy=75.0):
    """`t` and `rate` are on validation, `accuracy` on test."""
    history = [{"epoch": 0.0, "loss": 0.5}]
    return folder.SeedResult(seed, 0, metrics(t=t, rate=rate), metrics(accuracy=accuracy), history)


def write_config(path, **overrides):
    config = {
        "corpus": {"name": "clwritten"},
        "annotator": 1,
        "parser": "auto",
        "model": {"name": "td_tree_lstm", "dropout": 0.0},
        "head": {"name": "binary"},
        "optimizer": {"learning_rate": 0.002, "weight_decay": 3e-6},
        "memory_size": 250,
        "seed": 0,
        "seeds": 1,
        "trainer": {"max_epochs": 40, "accelerator": "cpu"},
        "logger": {"name": "none"},
        "output_dir": str(path),
    }
    path.mkdir(parents=True)
    (path / "config.yaml").write_text(yaml.safe_dump(config | overrides), encoding="utf-8")


def write_run(
    path,
    seeds=None,
    *,
    title="CLWritten",
    checksum=None,
    prefix="",
    sources=(SOURCE,) * 4,
    outputs=OUTPUTS,
    fitted=(),
    ids="s",
    sentences=None,
    **overrides,
):
    """Write a finished run and read it back.

    `prefix` starts every sentence, and `fitted` holds the outputs at gold length. `ids`
    starts every id, and `sentences` holds the size of each split.
    """
    seeds = seeds or [seed_result(0)]
    write_config(path, seed=seeds[0].seed, seeds=len(seeds), **overrides)
    gold = {"summaries": [prefix + REFERENCE]}
    folder.write_references(
        path, [{"id": f"{ids}{n}", "text": prefix + text, **gold} for n, text in enumerate(sources)]
    )
    for result in seeds:
        rows = [{"id": f"{ids}{n}", "compression": prefix + text} for n, text in enumerate(outputs)]
        for row, text in zip(rows, fitted, strict=False):
            row["compression_at_gold_length"] = prefix + text
        folder.write_seed(path, result, rows)
    sentences = sentences or {"train": 9, "validation": 2, "test": 4}
    splits = [split for split in folder.HELD_OUT_SPLITS if sentences[split]]
    copy = metrics(accuracy=70.0, rate=100.0, t=0.49)
    del copy["f1_at_gold_length"]
    folder.write_summary(
        path,
        seeds=seeds,
        corpus=folder.CorpusFacts(title, sentences, 5, 30, 5, 12.5),
        data_checksum=checksum or title,
        parser="given",
        baselines={
            "copy": dict.fromkeys(splits, copy),
            "first_words": dict.fromkeys(splits, metrics(accuracy=60.0, t=0.45)),
        },
    )
    return folder.read_run(path)
