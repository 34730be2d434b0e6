"""The folder of a network that was trained from scratch: its config, vocabulary and weights."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from treeprune.errors import InputError
from treeprune.files.records import read_json
from treeprune.files.weights import in_float32, pack_weights, read_weights
from treeprune.files.writing import write_bytes, write_json
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.vocabulary import Embedding, Vocabulary
from treeprune.models.storage import WEIGHTS, Kind
from treeprune.registry import HEADS, MODELS, register


@register("kind", Network.kind)
class NetworkKind(Kind[Network]):
    version = 3

    def save(self, folder: Path, model: Network, position: int) -> dict[str, Any]:
        weights = model.state_dict()
        if model.stack_size > 1:
            weights |= {name: p[position : position + 1] for name, p in model.named_parameters()}
        write_bytes(folder / WEIGHTS, pack_weights(in_float32(weights)))
        write_json(folder / "vocabulary.json", asdict(model.vocabulary))
        return describe_architecture(model.architecture)

    def load(self, folder: Path, config: dict[str, Any]) -> Network:
        architecture = read_architecture(config, f"The model in {folder}")
        names = read_json(folder / "vocabulary.json")
        weights, _ = read_weights(folder / WEIGHTS)
        vocabulary = Vocabulary(tuple(names["tags"]), tuple(names["words"]))
        rows, width = weights["word_vectors"].shape
        if rows != 1 + len(vocabulary.words) or width < len(vocabulary.tags):
            raise ValueError("the word vectors don't match the vocabulary")
        embedding = Embedding(vocabulary, weights["word_vectors"], weights.get("ngram_vectors"))
        network = Network(architecture, embedding, seeds=[0])
        network.load_state_dict(weights)
        return network.eval()


def describe_architecture(architecture: Architecture) -> dict[str, Any]:
    """Return it as JSON values, with the module of each plugin that it uses."""
    used = ((MODELS, architecture.encoder), (HEADS, architecture.head))
    plugins = {r.role: r[name].__module__ for r, name in used if name in r.plugins()}
    return asdict(architecture) | {"plugins": plugins}


def read_architecture(config: dict[str, Any], subject: str) -> Architecture:
    """A plugin's module is named only to tell the user what is missing. It is never imported."""
    for registry, name in ((MODELS, config["encoder"]), (HEADS, config["head"])):
        if name not in registry and (module := config.get("plugins", {}).get(registry.role)):
            remedy = (
                "It was defined in a script or notebook: define it again, or move it to a module "
                "and name that in TREEPRUNE_PLUGINS."
                if module in ("__main__", "__mp_main__")
                else f"Install its package, or set TREEPRUNE_PLUGINS={module}."
            )
            raise InputError(
                f'{subject} needs the {registry.role} "{name}" from the module {module}. {remedy}'
            )
    # Earlier versions lack the fields that have defaults.
    return Architecture(
        **{f.name: config[f.name] for f in fields(Architecture) if f.name in config}
    )
