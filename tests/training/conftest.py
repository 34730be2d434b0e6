import json
import sys
from functools import cache

import pytest
from example_documents import write_articles, write_gum
from example_plugins import PLUGINS, forget_plugins

from treeprune import registry
from treeprune.corpora.sources import Demo
from treeprune.files.locations import packaged
from treeprune.training import corpora
from treeprune.training.command import run_command
from treeprune.training.lightning.checkpoint import Resumable

SMALL = ["memory_size=8", "trainer.max_epochs=3", "embedding.epochs=2"]


@pytest.fixture
def small():
    """A share of the demo's training sentences is enough wherever learning is not the point."""
    return [*SMALL, "train_share=0.3"]


@pytest.fixture(autouse=True, scope="session")
def demo_read_once():
    """The packaged corpus never changes, and hundreds of runs would each read it."""
    load, demo = corpora.load_corpus, cache(corpora.load_corpus)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            corpora, "load_corpus", lambda s, **keys: (demo if type(s) is Demo else load)(s, **keys)
        )
        yield


@pytest.fixture
def train(tmp_path, monkeypatch, small):
    """`treeprune train` on small settings, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, small=small):
        return run_command([*small, "logger=none", *map(str, arguments)])

    return run


@pytest.fixture
def interrupt(train):
    """`train`, stopped just after the next checkpoint is saved."""
    save = Resumable.on_train_epoch_end

    def save_and_stop(*arguments):
        save(*arguments)
        raise InterruptedError

    def run(*arguments, **options):
        with pytest.MonkeyPatch.context() as patch, pytest.raises(InterruptedError):
            patch.setattr(Resumable, "on_train_epoch_end", save_and_stop)
            train(*arguments, **options)

    return run


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """Put the page's plugins in the working folder, and name them in the variable."""
    (tmp_path / "my_plugins.py").write_text(PLUGINS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("TREEPRUNE_PLUGINS", "my_plugins")
    registry._plugin_modules.cache_clear()
    yield
    monkeypatch.delenv("TREEPRUNE_PLUGINS", raising=False)
    forget_plugins()


@pytest.fixture
def stand_in_corpora(tmp_path, monkeypatch):
    """The demo's sentences as the public corpora's files, so that nothing is downloaded."""
    demo = packaged("data") / "demo"
    rows = [json.loads(line) for line in (demo / "demo.jsonl").read_text("utf-8").splitlines()]
    trees = (demo / "demo.ptb").read_text("utf-8").splitlines()
    documents = json.loads((packaged("data") / "splits.json").read_text())
    folder = tmp_path / "corpora" / "clarke-lapata"
    folder.mkdir(parents=True)
    for corpus, name, annotators in [("clwritten", "bnc", 1), ("clspoken", "broadcast", 3)]:
        with (folder / f"{name}.jsonl").open("w") as file:
            for n, row in enumerate(rows[:80]):
                row_id = f"{documents[corpus][row['split']][0]}.{n}"
                summaries = row["summaries"] * annotators
                print(json.dumps(row | {"id": row_id, "summaries": summaries}), file=file)
        (folder / f"{name}.ptb").write_text("\n".join(trees[:80]), "utf-8")
    google = folder.parent / "google"
    google.mkdir()
    for name in ("train-small", "validation", "test"):
        own = [json.dumps(row) for row in rows if name.startswith(row["split"])]
        (google / f"{name}.jsonl").write_text("\n".join(own))
        own = [tree for tree, row in zip(trees, rows, strict=True) if name.startswith(row["split"])]
        (google / f"{name}.ptb").write_text("\n".join(own), "utf-8")
    write_articles(folder.parent / "wikinews")
    write_gum(folder.parent / "gum")
    monkeypatch.setenv("TREEPRUNE_DATA", str(folder.parent))
