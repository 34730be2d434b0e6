"""A run is what went into it."""

import shutil

import pytest

from treeprune import InputError, TreepruneError
from treeprune.files.locations import packaged
from treeprune.runs.folder import read_run
from treeprune.runs.groups import pool

FILE = ["memory_size=4", "trainer.max_epochs=2", "embedding=file"]


def half_zeroed(path):
    content = path.read_bytes()
    start = len(content) - (len(content) - 8 - int.from_bytes(content[:8], "little")) // 2
    path.write_bytes(content[:start].ljust(len(content), b"\0"))


def test_vectors_count_by_their_content(train, interrupt, tmp_path):
    for name, text in {"a": "the 1 0\n", "moved": "the 1 0\n", "b": "the 0 1\n"}.items():
        (tmp_path / name).write_text(text)
    interrupt("embedding.path=a", "output_dir=run", small=FILE)
    for _ in ("unfinished", "finished"):
        with pytest.raises(InputError, match=r"other content in embedding\.path"):
            train("embedding.path=b", "output_dir=run", small=FILE)
        (first,) = train("embedding.path=moved", "output_dir=run", small=FILE).folders
    (tmp_path / "a").write_text("the 2 1\n")
    with pytest.raises(InputError, match=r"other content in embedding\.path"):
        train("embedding.path=a", "output_dir=run", small=FILE)
    (second,) = train("embedding.path=a", "seed=1", small=FILE).folders
    assert len(pool(map(read_run, [first, second]))) == 2
    (tmp_path / "a").unlink()
    assert train("embedding.path=a", "output_dir=run", small=FILE).folders == [first]


def test_edited_trees_and_another_start_are_noticed(train, tmp_path):
    shutil.copytree(packaged("data") / "demo", tmp_path / "mine")
    options = ["corpus=custom", "corpus.path=mine/demo.jsonl", "trainer.max_epochs=1"]
    train(*options, "output_dir=first")
    train(*options, "start_from=first", "output_dir=second")
    shutil.rmtree(tmp_path / "first")
    train(*options, "seed=1", "output_dir=first")
    with pytest.raises(InputError, match="other content in start_from"):
        train(*options, "start_from=first", "output_dir=second")
    trees = tmp_path / "mine" / "demo.ptb"
    trees.write_text(trees.read_text("utf-8").replace("(VP", "(XP", 1), "utf-8")
    with pytest.raises(InputError, match="other content in the trees"):
        train(*options, "seed=1", "output_dir=first")


def test_the_language_models_text_is_an_input(train, stand_in_corpora, tmp_path):
    options = ["corpus=wikinews", "model=noisy_channel", "model.beam=1"]
    train(*options)
    (tmp_path / "corpora/wikinews/headlines.txt").write_text("Yaks meet yaks\n")
    with pytest.raises(InputError, match="other content in the language model's text"):
        train(*options)


def test_damaged_weights_and_checkpoints_are_refused(train, interrupt, tmp_path):
    interrupt("output_dir=run")
    half_zeroed(checkpoint := next(tmp_path.glob("run/checkpoint*")))
    with pytest.raises(InputError, match="does not match its checksum"):
        train("output_dir=run")
    checkpoint.unlink()
    train("output_dir=run")
    half_zeroed(tmp_path / "run/seed_0/model/weights.safetensors")
    with pytest.raises(InputError, match="does not match its checksum"):
        train("start_from=run")


def test_only_a_run_that_failed_in_its_first_epoch_starts_again_otherwise(train, interrupt):
    with pytest.raises(TreepruneError, match=r"Try a lower optimizer\.learning_rate\.$"):
        train("head=vectorial", "optimizer.learning_rate=1e30", "output_dir=run")
    interrupt("head=vectorial", "optimizer.learning_rate=0.01", "output_dir=run")
    with pytest.raises(InputError, match=r"its optimizer\.learning_rate is 0\.01"):
        train("head=vectorial", "output_dir=run")
