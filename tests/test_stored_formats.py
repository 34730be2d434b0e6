"""What a release stored opens in every later one. tests/stored has a tiny file of each version."""

import json
import re
import shutil
from pathlib import Path

import pytest
from safetensors.torch import load_file
from torch.testing import assert_close

from treeprune import CompressionModule, InputError
from treeprune.files.records import read_records
from treeprune.models.scorer import Hint
from treeprune.models.storage import load_model, locate_model, read_opening
from treeprune.parsing.discourse import load_discourse_parser
from treeprune.parsing.storage import load_parser
from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run
from treeprune.runs.groups import pool
from treeprune.training.command import run_command
from treeprune.trees.brackets import format_tree, parse_tree, read_trees

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def v1(tmp_path, monkeypatch):
    shutil.copytree(STORED / "v1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_run_folder_reports_and_its_model_predicts_what_it_did(v1):
    assert "td_tree_lstm" in write_report(v1 / "finished")
    trees = [tree for _, tree in read_trees(v1 / "rows.ptb")][-2:]
    predictions = load_model(locate_model("finished")).predict(trees)
    stored = (v1 / "finished/seed_0/predictions.jsonl").read_text("utf-8").splitlines()
    assert [p.words for p in predictions] == [json.loads(r)["compression"].split() for r in stored]


def test_a_checkpoint_goes_on_from_its_own_config(v1):
    run_command(["--config-path", "unfinished"])
    ours, theirs = (read_run(v1 / name).seeds[0].history for name in ("unfinished", "finished"))
    assert ours[0] == theirs[0]
    assert ours[1]["train/loss"] == pytest.approx(theirs[1]["train/loss"], rel=1e-4)


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A run of each family from the first release of the run folder, with what it was made from."""
    shutil.copytree(STORED / "runs_v1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path / "corpora"))
    # A run's config spells its paths in full.
    for config in tmp_path.glob("*/config.yaml"):
        files = r"(?<=: )(?=(encoder|rows.jsonl|vectors.txt)\n)"
        config.write_text(re.sub(files, f"{tmp_path}/", config.read_text()))
    return tmp_path


def stored_weights(run):
    return {str(path.relative_to(run)): load_file(path) for path in run.rglob("weights.*")}


@pytest.mark.parametrize("name", ["stacked", "pretrained", "noisy_channel", "tree_kernel"])
def test_a_released_run_opens_reports_and_trains_again_to_the_same_scores(released, name):
    run = read_run(released / name)
    assert run_command(["--config-path", name]).folders == [run.path]
    assert run.config["model"]["name"] in write_report(run.path)
    trees = [tree for _, tree in read_trees(released / "rows.ptb")][-4:]
    stored = read_records(run.path / f"seed_{run.best_seed.seed}" / "predictions.jsonl")
    for prediction, row in zip(load_model(locate_model(name)).predict(trees), stored, strict=True):
        assert prediction.words == row.fields["compression"].split()
    (again,) = run_command(["--config-path", name, "output_dir=again"]).folders
    assert len(pool([run, read_run(again)])) == 1
    for ours, theirs in zip(read_run(again).seeds, run.seeds, strict=True):
        assert ours.test == pytest.approx(theirs.test)
        assert ours.validation == pytest.approx(theirs.validation)


@pytest.mark.parametrize(
    ("name", "unfinished"),
    [(name, f"{name}_unfinished") for name in ("stacked", "pretrained", "parser")]
    + [("stacked", "checkpoint_v2")],
)
def test_an_unfinished_run_goes_on_to_what_the_release_gave(
    released, monkeypatch, caplog, name, unfinished
):
    shutil.copytree(STORED / "v2" / "unfinished", released / "checkpoint_v2")
    if name == "parser":
        monkeypatch.setenv("TREEPRUNE_ENCODER", str(released / "encoder"))
    with caplog.at_level("INFO", "treeprune"):
        run_command(["--config-path", unfinished])
    assert "Going on after epoch 1." in caplog.text
    ours, theirs = (stored_weights(released / run) for run in (unfinished, name))
    assert_close(ours, theirs, atol=1e-3, rtol=0)


def test_a_released_parsers_run_is_finished(released, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_ENCODER", str(released / "encoder"))
    for name in ("parser", "discourse"):
        before = (scores := released / name / "scores.json").stat().st_mtime_ns
        assert run_command(["--config-path", name]).parser_scores == scores
        assert scores.stat().st_mtime_ns == before


def test_a_lightning_checkpoint_gives_the_scores_that_it_did(tmp_path):
    path = STORED / "v1" / "module.ckpt"
    CompressionModule.load_from_checkpoint(path, weights_only=True).save(tmp_path, seed=1)
    expected = load_file(STORED / "runs_v1/stacked/seed_1/model/weights.safetensors")
    assert_close(load_model(tmp_path).state_dict(), expected, atol=1e-5, rtol=0)


def test_a_parser_gives_the_tree_that_it_did(v1):
    (tree,) = load_parser("parser").parse([["Dogs", "bark", "loudly"]])
    assert format_tree(tree) == "(ROOT (S (S (S (VB Dogs)) (S (VB bark))) (S (VB loudly))))"


@pytest.mark.parametrize(
    ("model", "scores"),
    [
        ("v2/network", [0.51685, 0.44229, 0.40241]),
        ("v3/network", [0.51685, 0.44229, 0.40241]),
        ("v1/pretrained", [0.56692, 0.51654, 0.33693]),
        ("v1/tree_kernel", [0.98812, 0.48535, 0.03908]),
        ("v1/noisy_channel", [0.99997, 0.49896, 0.00011]),
    ],
)
def test_a_model_gives_the_scores_that_it_did(model, scores):
    tree = parse_tree("(S (NP (NNS Dogs)) (VP (VBP bark) (RB loudly)))")
    network = load_model(STORED / model)
    (prediction,) = network.predict([tree], [Hint(rate=0.45)])
    assert prediction.probabilities == pytest.approx(scores, abs=1e-4)


def test_a_model_of_documents_knows_its_opening(v1):
    assert [read_opening(v1 / name) for name in ("tree_kernel", "noisy_channel")] == [60, None]


def test_a_discourse_parser_gives_the_tree_that_it_did(v1):
    parser = load_discourse_parser(v1 / "discourse")
    tree = parser.parse([["Rain"], ["So", "floods"], ["Sun"]], [True, False, False])
    assert format_tree(tree) == "(ROOT (Nuc:joint (Nuc:span -) (Sat:causal -)) (Nuc:joint -))"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("config.json", '"format_version": 1', '"format_version": 2', "Upgrade treeprune"),
        ("config.json", '"tree_kernel"', '"os.system"', "is damaged"),
        ("config.json", '"beam": 4', '"beam": "wide"', "is damaged"),
        ("channel.json", '"support": [', '"support": [[9, 9], ', "is damaged"),
        ("channel.json", '"decay": 0.5', '"decay": null', "is damaged"),
        ("general.arpa", "\\end\\", "", "cut off"),
    ],
)
def test_a_damaged_or_newer_system_is_refused(v1, file, old, new, message):
    path = v1 / "tree_kernel" / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_model(path.parent)
