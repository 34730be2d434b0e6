import json

import pytest

from treeprune.files.locations import packaged
from treeprune.training.command import run_command

SMALL = ["memory_size=8", "trainer.max_epochs=3", "embedding.epochs=2"]


@pytest.fixture
def small():
    return SMALL


@pytest.fixture
def train(tmp_path, monkeypatch):
    """`treeprune train` on small settings, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return run_command([*SMALL, "logger=none", *map(str, arguments)])

    return run


@pytest.fixture
def stand_in_corpora(tmp_path, monkeypatch):
    """The demo's sentences under Clarke and Lapata's ids, so that nothing is downloaded."""
    demo = packaged("data") / "demo"
    rows = [json.loads(line) for line in (demo / "demo.jsonl").read_text("utf-8").splitlines()]
    documents = json.loads((packaged("data") / "splits.json").read_text())
    folder = tmp_path / "corpora" / "clarke-lapata"
    folder.mkdir(parents=True)
    for corpus, name, annotators in [("clwritten", "bnc", 1), ("clspoken", "broadcast", 3)]:
        with (folder / f"{name}.jsonl").open("w") as file:
            for n, row in enumerate(rows):
                row_id = f"{documents[corpus][row['split']][0]}.{n}"
                summaries = row["summaries"] * annotators
                print(json.dumps(row | {"id": row_id, "summaries": summaries}), file=file)
        (folder / f"{name}.ptb").write_bytes((demo / "demo.ptb").read_bytes())
    monkeypatch.setenv("TREEPRUNE_DATA", str(folder.parent))
