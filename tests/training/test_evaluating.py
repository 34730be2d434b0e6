"""`evaluate`, cross-validation and learning curves."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

import treeprune as api
from treeprune import InputError, TreeDataModule
from treeprune.evaluation.scoring import score_files
from treeprune.files.locations import packaged
from treeprune.files.records import read_records
from treeprune.models.storage import load_model
from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run
from treeprune.runs.groups import pool

DEMO = [record.fields for record in read_records(packaged("data") / "demo" / "demo.jsonl")]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("options", [["target_rate=gold"], ["folds=3", "fold=1"]])
def test_a_run_repeats_its_predictions_on_its_own_corpus(train, small, options):
    first = api.train(*small, "logger=none", "seeds=2", *options)
    again = api.evaluate(first.folder, "output_dir=again")
    assert (again.test, again.validation) == (first.test, first.validation)
    assert first.validation["t"].mean == pytest.approx(
        sum(seed.validation["t"] for seed in read_run(first.folder).seeds) / 2
    )
    for path in [*first.folder.glob("seed_*/pr*"), *first.folder.glob("*.jsonl")]:
        assert (again.folder / path.relative_to(first.folder)).read_bytes() == path.read_bytes()
    assert len(pool(map(read_run, [first.folder, again.folder]))) == 1


@pytest.mark.parametrize("name", ["stacked", "pretrained", "tree_kernel"])
def test_a_released_run_repeats_its_predictions(tmp_path, monkeypatch, name):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "runs_v1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    folder = api.evaluate(name).folder
    for path in (tmp_path / name).glob("seed_*/predictions.jsonl"):
        assert (folder / path.relative_to(tmp_path / name)).read_bytes() == path.read_bytes()
    assert (folder / "trees.jsonl").exists()
    assert "trained_on" not in read_run(folder).config


def test_another_corpus_is_tested_with_every_seed(stand_in_corpora, train, treeprune, tmp_path):
    (folder,) = train("seeds=2", "output_dir=all/demo").folders
    result = treeprune(
        "evaluate", folder, "corpus=clspoken", "annotator=2", "output_dir=all/spoken"
    )
    assert result.returncode == 0, result.stderr
    run = read_run(tmp_path / "all" / "spoken")
    assert (run.trained_on, run.corpus.title) == ("Demo", "CLSpoken2")
    trees = [row.tree for row in TreeDataModule("clspoken", annotator=2).read().test]
    for seed in (0, 1):
        expected = load_model(folder / f"seed_{seed}/model").predict(trees)
        rows = read_records(run.path / f"seed_{seed}/predictions.jsonl")
        assert [row.fields["compression"].split() for row in rows] == [p.words for p in expected]
    assert "CLSpoken2" in write_report(tmp_path / "all")
    for overrides, message in [
        (["output_dir=all/demo"], "is the run itself"),
        (["output_dir=all/spoken"], "holds another run"),
        (["memory_size=3"], 'Unknown key for evaluate "memory_size"'),
        (["corpus=wikinews"], "learnt from sentences"),
    ]:
        with pytest.raises(InputError, match=message):
            api.evaluate(folder, *overrides)


def test_a_packaged_model_is_tested_on_a_whole_file_that_names_no_splits(treeprune, tmp_path):
    write_rows(tmp_path / "mine.jsonl", [{**row, "split": None} for row in DEMO[:7]])
    keys = ["corpus=custom", "corpus.path=mine.jsonl", "output_dir=run"]
    result = treeprune("evaluate", "packaged", *keys)
    assert result.returncode == 0, result.stderr
    run = read_run(tmp_path / "run")
    scored = score_files(run.path / "seed_0/predictions.jsonl", run.path / "references.jsonl")
    assert scored.sentences == 7
    assert scored.metrics["f1"] == pytest.approx(run.seeds[0].test["f1"])
    assert "packaged" in write_report(run.path)


def test_the_runs_own_file_keeps_its_split_after_a_move(train, tmp_path):
    write_rows(tmp_path / "old.jsonl", [{**row, "split": None} for row in DEMO[:30]])
    (folder,) = train("corpus=custom", "corpus.path=old.jsonl", "train_share=1").folders
    (tmp_path / "old.jsonl").rename(tmp_path / "new.jsonl")
    for label in ("first", "second"):
        again = api.evaluate(folder, "corpus.path=new.jsonl", f"label={label}", "output_dir=again")
        assert again.config["label"] == label
    assert read_run(again.folder).corpus.sentences == read_run(folder).corpus.sentences


@pytest.mark.parametrize("has_documents", [True, False])
def test_folds_test_each_sentence_once_and_keep_documents_whole(tmp_path, has_documents):
    def name(n):
        return f"d{n**2 % 23}.{n}" if has_documents else f"s{n}"

    path = write_rows(tmp_path / "a.jsonl", [row | {"id": name(n)} for n, row in enumerate(DEMO)])
    tested = Counter()
    for fold in range(3):
        corpus = TreeDataModule(path, parser="none", folds=3, fold=fold).read()
        splits = corpus.train, corpus.validation, corpus.test
        units = [{row.id.split(".")[0] for row in split} for split in splits]
        assert all(units)
        assert sum(map(len, units)) == len(set.union(*units))
        assert sum(map(len, splits)) == len(DEMO)
        assert len(corpus.test) == pytest.approx(len(DEMO) / 3, rel=0.1)
        tested.update(row.id for row in corpus.test)
    assert tested == Counter(map(name, range(len(DEMO))))


def test_a_folds_language_model_never_reads_its_test_articles(stand_in_corpora, train):
    options = ["corpus=wikinews", "model=noisy_channel", "model.beam=1", "folds=2", "train_share=1"]
    (folder,) = train(*options).folders
    known = load_model(folder / "seed_0/model").system.language.headlines.probabilities
    held_out = [row.fields["headlines"][0] for row in read_records(folder / "references.jsonl")]
    fold = TreeDataModule("wikinews", folds=2).read()
    seen = " ".join(row.headlines[0].lower() for row in fold.train)
    trigrams = {" ".join(line.lower().split()[n : n + 3]) for line in held_out for n in range(3)}
    assert [own for own in trigrams if own not in seen]
    assert not [own for own in trigrams if own not in seen and own in known]


def test_smaller_shares_nest_in_larger_ones():
    corpora = [TreeDataModule(train_share=share).read() for share in (0.1, 0.5, 1)]
    small, half, whole = ({row.id for row in corpus.train} for corpus in corpora)
    assert small < half < whole
    assert [len(small), len(half)] == [round(share * len(whole)) for share in (0.1, 0.5)]
    assert corpora[0].test == corpora[2].test
