"""Small run folders with chosen trees, references and probabilities."""

import json

from example_runs import seed_result, write_run

from treeprune.files.writing import write_json, write_jsonl
from treeprune.runs.folder import read_run


def write_decided_run(path, sentences, seeds, *, parser="given", best=0, **config):
    """`sentences` is {id: (tree, keep)}, and `seeds` has {id: probabilities} for each seed."""
    results = [seed_result(n, t=0.9 if n == best else 0.7) for n in range(len(seeds))]
    write_run(path, results, **config)
    rows = [
        {"id": key, "labels": tree.labels, "parents": tree.parents, "keep": keep}
        for key, (tree, keep) in sentences.items()
    ]
    write_jsonl(path / "trees.jsonl", rows)
    for seed, scores in enumerate(seeds):
        rows = [
            {"id": key, "probabilities": scores[key], "keep": [int(p >= 0.5) for p in scores[key]]}
            for key in sentences
        ]
        write_jsonl(path / f"seed_{seed}" / "probabilities.jsonl", rows)
    summary = json.loads((path / "summary.json").read_text())
    write_json(path / "summary.json", summary | {"parser": parser})
    return read_run(path)
