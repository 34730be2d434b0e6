"""What a release stored opens in every later one. tests/stored has a tiny file of each version."""

import json
import shutil
from pathlib import Path

import pytest

from treeprune import InputError
from treeprune.compression.loading import load_scorer
from treeprune.models.scorer import Hint
from treeprune.models.storage import load_model, locate_model, read_opening
from treeprune.parsing.discourse import load_discourse_parser
from treeprune.parsing.storage import load_parser
from treeprune.reports.report import write_report
from treeprune.runs.folder import read_run
from treeprune.training.command import run_command
from treeprune.trees.brackets import format_tree, parse_tree, read_trees


@pytest.fixture
def v1(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored" / "v1", tmp_path, dirs_exist_ok=True)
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


def test_a_parser_gives_the_tree_that_it_did(v1):
    (tree,) = load_parser("parser").parse([["Dogs", "bark", "loudly"]])
    assert format_tree(tree) == "(ROOT (S (S (S (VB Dogs)) (S (VB bark))) (S (VB loudly))))"


@pytest.mark.parametrize(
    ("model", "scores"),
    [
        ("v2/network", [0.51685, 0.44229, 0.40241]),
        ("v1/pretrained", [0.56692, 0.51654, 0.33693]),
        ("v1/tree_kernel", [0.98812, 0.48535, 0.03908]),
        ("v1/noisy_channel", [0.99997, 0.49896, 0.00011]),
    ],
)
def test_a_model_gives_the_scores_that_it_did(model, scores):
    tree = parse_tree("(S (NP (NNS Dogs)) (VP (VBP bark) (RB loudly)))")
    network = load_scorer(Path(__file__).parent / "stored" / model)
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
        load_scorer(path.parent)
