import json

import pytest
import torch
from torch.testing import assert_close

from treeprune import InputError
from treeprune.files.locations import packaged
from treeprune.parsing.network import ChartParser, nkutil, score_spans, span_indices
from treeprune.parsing.storage import load_parser
from treeprune.parsing.treebanks import read_treebank
from treeprune.training.command import run_command
from treeprune.trees.brackets import format_tree

SENTENCES = [["The", "board", "approved", "the", "plan", "."], ["It", "rained", "."]]
TREE = "(ROOT (S (NP (DT The) (NN board)) (VP (VBD approved) (NP (DT the) (NN plan))) (. .)))"


@pytest.fixture(scope="module")
def parser():
    return load_parser()


def test_a_plain_sentence_gets_its_textbook_tree(parser):
    assert format_tree(parser.parse(SENTENCES)[0]) == TREE


@torch.no_grad()
def test_scores_and_trees_equal_benepars_own(parser):
    batch = parser.encode(SENTENCES[:1])
    charts, tags = parser.network(batch)
    first, last = span_indices(6)
    expected = (charts[:, first, last, 1:], tags[:, 1:-1])
    assert_close(score_spans(parser.network, batch), expected, atol=1e-3, rtol=1e-3)
    (ours,) = parser.parse(SENTENCES[:1])
    leaves = list(zip(ours.words(), ours.word_tags(), strict=True))
    theirs = parser.network.decoder.tree_from_scores(charts[0].numpy(), leaves)
    assert theirs.pformat(margin=999).replace("TOP", "ROOT") == format_tree(ours)


def test_no_sentence_is_lost_and_none_fails_its_batch(parser):
    awkward = [
        ["\u200b"],
        ["a", "\u00ad", "[SEP]", "x" * 9000],
        ["市" * 39] * 30,
        ["go", ","] * 400,
    ]
    parsed = parser.parse([*awkward, SENTENCES[0]])
    assert [tree.words() for tree in parsed[:-1]] == awkward
    assert format_tree(parsed[-1]) == TREE


def test_a_folder_in_benepars_published_layout_is_read(parser, tmp_path):
    ours = parser.network
    layers = {"num_layers": 1, "num_heads": 2, "d_kv": 4, "d_ff": 8, "encoder_max_len": 512}
    dropouts = ("morpho_emb_dropout", "relu_dropout", "residual_dropout", "attention_dropout")
    settings = ours.config["hparams"] | layers | dict.fromkeys(dropouts, 0) | {"use_encoder": True}
    network = ChartParser(ours.tag_vocab, ours.label_vocab, None, nkutil.HParams(**settings))
    config = network.pretrained_model.config
    config.benepar = {key: value for key, value in network.config.items() if key[0] != "_"}
    config.save_pretrained(tmp_path)
    network.retokenizer.tokenizer.save_pretrained(tmp_path)
    torch.save(network.state_dict(), tmp_path / "benepar_model.bin")
    assert [tree.words() for tree in load_parser(str(tmp_path)).parse(SENTENCES)] == SENTENCES


@pytest.mark.parametrize(
    ("name", "message"), [("benepar_en3", "benepar.download"), ("stanford", "Choose packaged")]
)
def test_a_missing_parser_says_what_to_do(name, message):
    with pytest.raises(InputError, match=message):
        load_parser(name)


def test_without_network_the_message_names_the_model_and_a_local_copy_works(
    treeprune, fresh_treeprune, tmp_path, monkeypatch, parser
):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    # The hub's client read these variables when this process imported it.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", offline["HF_HUB_CACHE"])
    result = treeprune("parse", "--text", "It rained.", env=offline)
    assert (result.returncode, result.stdout) == (2, "")
    assert "all-MiniLM-L6-v2 is missing" in result.stderr
    assert "TREEPRUNE_ENCODER" in result.stderr

    local = {"TREEPRUNE_ENCODER": parser.network.config["hparams"]["pretrained_model"]}
    result = fresh_treeprune(
        "parse", "--lines", stdin="\nThe board approved the plan.", env=offline | local
    )
    assert (result.stdout, result.stderr) == (f"\n{TREE}\n", "")


def test_the_recipe_trains_a_parser_on_open_genres_alone(tmp_path, monkeypatch):
    trees = (packaged("data") / "demo" / "demo.ptb").read_text("utf-8").splitlines()
    splits = {"train": ["GUM_news_a", "GUM_fiction_b"], "dev": ["GUM_bio_c"], "test": ["GUM_bio_d"]}
    for folder in ("gum/const", "masc"):
        (tmp_path / folder).mkdir(parents=True)
    lists = "".join(f"\n## {split}\n* " + "\n* ".join(names) for split, names in splits.items())
    (tmp_path / "gum" / "splits.md").write_text(f"# Splits\n{lists}")
    for n, name in enumerate(name for names in splits.values() for name in names):
        (tmp_path / "gum/const" / f"{name}.ptb").write_text("\n".join(trees[5 * n :][:5]), "utf-8")
    (tmp_path / "masc" / "a.mrg").write_text(f"( (CODE <TURN>))\n{TREE}")
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    assert len(read_treebank().train) == 6

    small = ["parser_training.epochs=6", "parser_training.batch_words=60"]
    outcome = run_command(["experiment=packaged_parser", *small, f"output_dir='{tmp_path}/run'"])
    assert json.loads(outcome.parser_scores.read_text())["test"]["tag_accuracy"] > 40
    assert load_parser(str(tmp_path / "run")).parse(SENTENCES)[1].words() == SENTENCES[1]
