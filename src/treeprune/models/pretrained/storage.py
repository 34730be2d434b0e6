"""A tuned encoder's folder: config.json, and in weights.safetensors what training changed."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from treeprune.files.adapters import merge_weights, with_stored_names
from treeprune.files.hub import BaseModel
from treeprune.files.weights import pack_weights, read_weights
from treeprune.files.writing import write_bytes
from treeprune.models.pretrained.network import Design, PretrainedNetwork
from treeprune.models.storage import WEIGHTS, Kind
from treeprune.registry import register


@register("kind", PretrainedNetwork.kind)
class PretrainedKind(Kind[PretrainedNetwork]):
    version = 1

    def save(self, folder: Path, model: PretrainedNetwork, position: int) -> dict[str, Any]:
        tuned = ((name, p) for name, p in model.named_parameters() if name not in model.untouched)
        weights = {
            name: tensor.half() if name.startswith("encoder.") and tensor.ndim > 1 else tensor
            for name, tensor in with_stored_names(tuned).items()
        }
        write_bytes(folder / WEIGHTS, pack_weights(weights))
        return asdict(model.design)

    def load(self, folder: Path, config: dict[str, Any]) -> PretrainedNetwork:
        weights, _ = read_weights(folder / WEIGHTS)
        network = PretrainedNetwork(read_design(config))
        network.untouched = merge_weights(network.named_parameters(), weights, encoder="encoder.")
        return network.eval()


def read_design(config: dict[str, Any]) -> Design:
    return Design(
        base_model=BaseModel(**config["base_model"]),
        window=config["window"],
        annotators=tuple(config["annotators"]),
        reads_rate=config["reads_rate"],
        tree_size=config["tree_size"],
        tags=tuple(config["tags"]),
    )
