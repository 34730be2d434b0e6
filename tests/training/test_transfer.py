"""Pretrained encoders, several corpora, earlier runs' weights and tuned thresholds."""

import json
from statistics import fmean

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune import Compressor, InputError, TreeDataModule
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import Demo
from treeprune.models.storage import load_model
from treeprune.runs.folder import read_run
from treeprune.training.command import run_command
from treeprune.training.config.composing import Composer
from treeprune.training.lightning.batches import FixedBatches, Position

FROZEN = ["optimizer.learning_rate=1e-12", "trainer.max_epochs=1"]


@pytest.fixture
def pretrained(tiny_encoder):
    quick = ["optimizer.learning_rate=3e-3", "trainer.max_epochs=2", "epoch_size=100"]
    return ["model=pretrained", f"model.encoder='{tiny_encoder}'", *quick]


def weights(folder, seed=0):
    return load_file(folder / f"seed_{seed}" / "model" / "weights.safetensors")


@pytest.mark.parametrize("options", [[], ["model.rank=2", "model.tree_pass=true"]])
def test_an_interrupted_encoder_goes_on_to_the_same_result(train, interrupt, pretrained, options):
    options = [*pretrained, *options, "model.dropout=0.1", "model.rate_share=0.5", "seed=1"]
    (whole,) = train(*options).folders
    interrupt(*options, "output_dir=resumed")
    (resumed,) = train(*options, "output_dir=resumed").folders
    assert read_run(resumed).seeds == read_run(whole).seeds
    assert_close(weights(resumed, 1), weights(whole, 1), atol=0, rtol=0)
    assert read_run(whole).parser == ("given" if "model.rank=2" in options else "none")


def test_a_run_starts_from_an_earlier_one(train, pretrained, tmp_path):
    for name, model in [("tree", ["model=bidirectional"]), ("encoder", pretrained)]:
        (first,) = train(*model, "trainer.max_epochs=1", f"output_dir={name}").folders
        (second,) = train(*model, *FROZEN, f"start_from={name}", "seed=5").folders
        assert_close(weights(second, 5), weights(first))
    for options, message in [
        (["start_from=encoder"], "Add model=pretrained"),
        ([*pretrained, "start_from=tree"], "is no pretrained encoder"),
        (["start_from=tree"], "has the encoder bidirectional"),
        (["start_from=nowhere"], "There is no model at"),
    ]:
        with pytest.raises(InputError, match=message):
            train(*options, "output_dir=refused")
    assert not (tmp_path / "refused").exists()


def test_a_recipe_trains_the_one_that_it_starts_from_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conf" / "experiment").mkdir(parents=True)
    small = (
        "# @package _global_\nmemory_size: 4\ntrainer: {max_epochs: 1}\nembedding: {epochs: 1}\n"
    )
    (tmp_path / "conf/experiment/first.yaml").write_text(small)
    (tmp_path / "conf/experiment/second.yaml").write_text(small + "start_from: runs/first")
    command = ["--config-dir", "conf", "experiment=second", "logger=none"]
    run_command([*command, "output_dir=a"])
    summary = tmp_path / "runs" / "first" / "summary.json"
    written = summary.stat().st_mtime_ns
    assert len(run_command([*command, "-m", "seed=1,2"]).folders) == 2
    assert summary.stat().st_mtime_ns == written


@pytest.mark.parametrize("is_pretrained", [False, True])
def test_the_saved_model_meets_the_target_rate_on_validation(train, pretrained, is_pretrained):
    (folder,) = train(*pretrained * is_pretrained, "target_rate=40", "seeds=2").folders
    trees = [row.tree for row in load_corpus(Demo(), annotator=1, parser="given").validation]
    for result in read_run(folder).seeds:
        predictions = load_model(folder / f"seed_{result.seed}" / "model").predict(trees)
        rate = 100 * fmean(fmean(prediction.keep) for prediction in predictions)
        assert 38 < rate <= 40
        assert result.validation["compression_rate"] == pytest.approx(rate)
        half = next(point for point in result.rate_curve if point["threshold"] == 0.5)
        assert half["f1"] == pytest.approx(result.test["f1"])


def test_only_the_output_at_gold_length_is_told_the_references_rate(train, pretrained):
    (folder,) = train(*pretrained, "model.rate_share=0.5").folders
    trees = [row.tree for row in load_corpus(Demo(), annotator=1, parser="given").test]
    untold = load_model(folder / "seed_0" / "model").predict(trees)
    rows = (folder / "seed_0" / "predictions.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(row)["compression"].split() for row in rows] == [p.words for p in untold]
    compressor, text = Compressor.load(folder), "The cat sat in the old garden all day."
    tight, same, light = (
        [token.probability for token in compressor.compress(text, **limit).tokens]
        for limit in ({"max_words": 3}, {"ratio": 0.3}, {"max_words": 8})
    )
    assert tight == same != light


def test_more_corpora_add_training_pairs_but_no_held_out_sentence(tmp_path):
    demo = load_corpus(Demo(), annotator=1, parser="given")
    held_out = " ".join(demo.test[0].source).upper()
    texts = [("train", "A new one"), ("train", held_out), ("validation", "Two"), ("test", "Three")]
    texts.append(("test", " ".join(demo.train[0].source)))
    rows = [json.dumps({"split": split, "text": text, "summary": text}) for split, text in texts]
    (tmp_path / "more.jsonl").write_text("\n".join(rows))
    data = TreeDataModule(also_train_on=[str(tmp_path / "more.jsonl")], parser="none")
    corpus = data.read()
    assert [row.id for row in corpus.train] == [row.id for row in demo.train[1:]] + ["1"]
    assert corpus.train[-1].annotator == "more"
    assert [row.id for row in corpus.test] == [row.id for row in demo.test]


def test_short_epochs_continue_one_another():
    def epochs(count, **options):
        batches, served = FixedBatches(list(range(6)), seed=0, position=Position(), **options), []
        for epoch in range(count):
            batches.set_epoch(epoch)
            served += batches
        return served

    assert epochs(3, per_epoch=4) == epochs(2, per_epoch=None)


def test_a_key_that_is_set_makes_another_run_and_one_that_is_not_keeps_the_name(train):
    assert Composer().settings([]).group_name == "demo-a1-td_tree_lstm-binary-250-cbf166"
    train("output_dir=mine", "label=Mine")
    with pytest.raises(InputError, match="its target_rate is unset, not gold"):
        train("output_dir=mine", "target_rate=gold")
