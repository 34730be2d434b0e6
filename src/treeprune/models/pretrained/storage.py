"""A tuned encoder's folder: config.json, and in weights.safetensors what training changed."""

from dataclasses import asdict
from pathlib import Path

from treeprune.files.hub import BaseModel
from treeprune.files.weights import pack_weights, read_model_config, read_weights
from treeprune.files.writing import write_bytes, write_json
from treeprune.models.pretrained.network import Design, PretrainedNetwork
from treeprune.models.pretrained.tuning import apply_weights, tuned_weights

FORMAT_VERSION = 1
KIND = "pretrained"


def save_pretrained(folder: Path, network: PretrainedNetwork) -> None:
    weights = {
        name: tensor.half() if name.startswith("encoder.") and tensor.ndim > 1 else tensor
        for name, tensor in tuned_weights(network).items()
    }
    write_bytes(folder / "weights.safetensors", pack_weights(weights))
    header = {"format_version": FORMAT_VERSION, "kind": KIND}
    write_json(folder / "config.json", header | asdict(network.design))


def load_pretrained(folder: Path) -> PretrainedNetwork:
    config = read_model_config(folder, kind=KIND, version=FORMAT_VERSION)
    weights, _ = read_weights(folder / "weights.safetensors")
    design = Design(
        base_model=BaseModel(**config["base_model"]),
        window=config["window"],
        annotators=tuple(config["annotators"]),
        reads_rate=config["reads_rate"],
        tree_size=config["tree_size"],
        tags=tuple(config["tags"]),
    )
    network = PretrainedNetwork(design)
    apply_weights(network, weights)
    return network.eval()
