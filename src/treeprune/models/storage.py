"""The model folder: config.json, vocabulary.json and weights.safetensors."""

from dataclasses import asdict
from pathlib import Path

from treeprune.files.errors import InputError, unknown_name
from treeprune.files.records import read_json
from treeprune.files.weights import pack_weights, read_weights
from treeprune.files.writing import write_bytes, write_json
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.vocabulary import Embedding, Vocabulary

FORMAT_VERSION = 1
KIND = "network"


def save_model(folder: Path, network: Network, *, position: int = 0) -> None:
    """Save the seed at one position of a stack."""
    seed = {name: value[position : position + 1] for name, value in network.named_parameters()}
    write_bytes(folder / "weights.safetensors", pack_weights(network.state_dict() | seed))
    write_json(folder / "vocabulary.json", asdict(network.vocabulary))
    config = {"format_version": FORMAT_VERSION, "kind": KIND, **asdict(network.architecture)}
    write_json(folder / "config.json", config)


def load_model(folder: Path) -> Network:
    config = read_json(folder / "config.json")
    try:
        if config["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} has model format {config['format_version']}, and this treeprune reads "
                f"up to {FORMAT_VERSION}. Upgrade treeprune."
            )
        if config["kind"] != KIND:
            raise unknown_name(f"kind of model in {folder}", config["kind"], [KIND])
        names = read_json(folder / "vocabulary.json")
        weights, _ = read_weights(folder / "weights.safetensors")
        vocabulary = Vocabulary(tuple(names["tags"]), tuple(names["words"]))
        if weights["word_vectors"].shape != (1 + len(vocabulary.words), len(vocabulary.tags)):
            raise ValueError("the word vectors don't match the vocabulary")
        architecture = Architecture(config["encoder"], config["head"], config["memory_size"])
        network = Network(architecture, Embedding(vocabulary, weights["word_vectors"]), seeds=[0])
        network.load_state_dict(weights)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(repr(error).replace("\\n", " ").replace("\\t", "").split())[:200]
        raise InputError(f"The model in {folder} is damaged: {cause}.") from error
    return network.eval()
