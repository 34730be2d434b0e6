import json

import pytest
from example_trees import embedding

from treeprune import InputError
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.storage import load_model, save_model
from treeprune.registry import HEADS, MODELS
from treeprune.trees.brackets import parse_tree

TREES = [parse_tree("(S (NP (X The) (X cat)) (VP (X purred)))")]


@pytest.mark.parametrize("head", HEADS.built_in)
@pytest.mark.parametrize("encoder", [n for n in MODELS.built_in if MODELS[n].family == "stacked"])
def test_a_saved_model_loads_and_predicts_the_same(tmp_path, encoder, head):
    architecture = Architecture(encoder, head, 6)
    save_model(tmp_path, Network(architecture, embedding(), seeds=[3, 4]), position=1)
    alone = Network(architecture, embedding(), seeds=[4])
    assert load_model(tmp_path).predict(TREES) == alone.predict(TREES)


@pytest.fixture
def model(tmp_path):
    save_model(tmp_path, Network(Architecture("lstm", "binary", 2), embedding(), seeds=[0]))
    return tmp_path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "Upgrade treeprune"),
        ({"kind": "os.system"}, "not one that compresses"),
        ({"encoder": "os.system"}, "Unknown model"),
        ({"memory_size": 3}, "is damaged"),
        ({"format_version": None}, "is damaged"),
    ],
)
def test_a_wrong_config_gets_one_clear_line(model, change, message):
    config = model / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(InputError, match=message) as error:
        load_model(model)
    assert "\n" not in str(error.value)


def test_cut_off_weights_are_named(model):
    weights = model / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(InputError, match=r"weights\.safetensors is missing or damaged"):
        load_model(model)
