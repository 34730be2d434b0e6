import json

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tiny_encoder import write_encoder
from torch.testing import assert_close

from treeprune import InputError
from treeprune.models.pretrained.base import pin
from treeprune.models.pretrained.network import CALL_SUBWORDS, Design, PretrainedNetwork
from treeprune.models.pretrained.subwords import windows
from treeprune.models.pretrained.tuning import prepare_tuning
from treeprune.models.scorer import Hint
from treeprune.models.storage import load_model, save_model
from treeprune.trees.brackets import parse_tree
from treeprune.trees.tree import flat_tree

TREE = parse_tree("(S (NP (X The) (X cat)) (VP (X purred)) (X .))")


def network_on(folder, *, window=64, rank=None, start=None, embeddings=False, **design):
    network = PretrainedNetwork(Design(pin(str(folder), None), window, **design))
    prepare_tuning(network, start or {}, rank=rank, tune_embeddings=embeddings, seed=0)
    return network.eval()


def jolt(network):
    generator = torch.Generator().manual_seed(1)
    for parameter in network.parameters():
        if parameter.requires_grad:
            parameter.data += torch.randn(parameter.shape, generator=generator) / 5
    return network


def scores(network, tree=TREE, hint=None):
    return torch.tensor(network.predict([tree], hint and [hint])[0].probabilities)


@pytest.mark.parametrize("family", ["Bert", "DistilBert", "Roberta", "Electra"])
def test_a_word_is_scored_by_the_encoders_state_at_its_last_subword(tmp_path, family):
    network = network_on(write_encoder(tmp_path, family))
    inputs = transformers.AutoTokenizer.from_pretrained(tmp_path)(
        TREE.words(), is_split_into_words=True, return_tensors="pt"
    )
    states = transformers.AutoModel.from_pretrained(tmp_path)(inputs["input_ids"])[0][0]
    last = [inputs.word_to_tokens(word).end - 1 for word in range(4)]
    expected = network.head(states[last]).sigmoid()[:, 0]
    for prepare in (network.eval, network.for_inference):
        beside_a_longer = prepare().predict([TREE, flat_tree(["cat"] * 20)])[0].probabilities
        assert_close(torch.tensor(beside_a_longer), expected)


@given(subwords=st.integers(1, 300), size=st.integers(4, 50))
def test_windows_answer_for_each_subword_once_and_with_context(subwords, size):
    found = list(windows(subwords, size))
    assert [n for _, own in found for n in own] == list(range(subwords))
    for window, own in found:
        assert len(window) == min(size, subwords)
        assert window.start <= max(0, own.start - size // 4)
        assert window.stop >= min(subwords, own.stop + size // 4)


def test_a_long_sentence_is_read_to_its_end(tiny_encoder):
    network, words = network_on(tiny_encoder, window=256), ["the", "cat", "sat"] * 200
    long = scores(network, flat_tree(words))
    assert len(long) == 600
    assert_close(long[-10:], scores(network, flat_tree(words[-62:]))[-10:])


def test_the_windows_of_a_very_long_sentence_are_read_a_few_at_a_time(tiny_encoder):
    network, sizes = network_on(tiny_encoder), []
    network.encoder.register_forward_hook(lambda _, __, out: sizes.append(out[0][..., 0].numel()))
    long = scores(network, flat_tree(["the", "cat", "sat"] * 2000))
    assert max(sizes) <= CALL_SUBWORDS < sum(sizes)
    assert_close(long[-10:], scores(network, flat_tree(["the", "cat", "sat"] * 200))[-10:])


def test_every_word_gets_a_score(tiny_encoder):
    words = ["\u200b", "x" * 5000, "🙂", "<unk>", "[SEP]"]
    assert scores(network_on(tiny_encoder), flat_tree(words)).isfinite().sum() == 5


@pytest.mark.parametrize("options", [{}, {"rank": 2}, {"rank": 2, "embeddings": True}])
def test_a_saved_model_predicts_the_same_and_can_be_saved_again(tiny_encoder, tmp_path, options):
    design = {"annotators": ("A", "B"), "reads_rate": True, "tree_size": 3, "tags": ("NP", "S")}
    network = jolt(network_on(tiny_encoder, **design, **options))
    save_model(tmp_path / "first", network)
    save_model(tmp_path / "again", load_model(tmp_path / "first"))
    hints = [Hint(), Hint("B"), Hint(rate=0.2), Hint(rate=0.9)]
    expected = torch.stack([scores(network, hint=hint) for hint in hints])
    assert len(expected.unique(dim=0)) == 4
    for name in ("first", "again"):
        loaded = load_model(tmp_path / name).for_inference()
        found = torch.stack([scores(loaded, hint=hint) for hint in hints])
        assert_close(found, expected, atol=2e-3, rtol=0)


def test_an_adapter_of_enough_rank_takes_over_a_fully_tuned_encoder(tiny_encoder):
    full = jolt(network_on(tiny_encoder))
    errors = []
    for rank in (2, 16):
        adapted = network_on(tiny_encoder, rank=rank, start=full.encoder.state_dict())
        adapted.head = full.head
        errors.append((scores(adapted) - scores(full)).abs().max())
    assert errors[1] < 1e-5 < errors[0]


def test_the_tree_pass_reads_the_tree(tiny_encoder):
    network = jolt(network_on(tiny_encoder, tree_size=3, tags=("NP", "S", "VP")))
    other = parse_tree("(S (X The) (VP (X cat) (X purred)) (X .))")
    assert not scores(network).allclose(scores(network, other))


def test_a_missing_encoder_is_named(tiny_encoder, tmp_path):
    save_model(tmp_path, network_on(tiny_encoder))
    config = json.loads((tmp_path / "config.json").read_text())
    config["base_model"]["name"] = str(tmp_path / "gone")
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match=r"gone\. Put that folder back"):
        load_model(tmp_path)
    with pytest.raises(InputError, match="Cannot open the encoder"):
        network_on(tmp_path / "..")
