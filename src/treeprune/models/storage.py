"""The model folder: config.json, vocabulary.json and weights.safetensors."""

import os
from dataclasses import asdict, fields
from pathlib import Path

from treeprune.errors import InputError
from treeprune.files.locations import packaged
from treeprune.files.records import read_json
from treeprune.files.weights import (
    check_version,
    pack_weights,
    read_model_config,
    read_weights,
    reading_model,
)
from treeprune.files.writing import write_bytes, write_json
from treeprune.models.neural.network import Architecture, Network
from treeprune.models.neural.vocabulary import Embedding, Vocabulary
from treeprune.models.scorer import Scorer

FORMAT_VERSION = 2
KIND = "network"
_DOCUMENTS = "documents.json"


def save_model(folder: Path, network: Scorer, *, position: int = 0) -> None:
    """Save the seed at one position of a stack."""
    if not isinstance(network, Network):
        from treeprune.models.pretrained.storage import save_pretrained

        save_pretrained(folder, network)  # type: ignore[arg-type]
        return
    seed = {name: value[position : position + 1] for name, value in network.named_parameters()}
    write_bytes(folder / "weights.safetensors", pack_weights(network.state_dict() | seed))
    write_json(folder / "vocabulary.json", asdict(network.vocabulary))
    config = {"format_version": FORMAT_VERSION, "kind": KIND, **asdict(network.architecture)}
    write_json(folder / "config.json", config)


def load_model(folder: Path) -> Scorer:
    with reading_model(folder):
        if read_json(folder / "config.json")["kind"] == "pretrained":
            # Imported here so that only this kind pays for loading transformers.
            from treeprune.models.pretrained.storage import load_pretrained

            return load_pretrained(folder)
        return _load_network(folder)


def _load_network(folder: Path) -> Network:
    config = read_model_config(folder, kind=KIND, version=FORMAT_VERSION)
    names = read_json(folder / "vocabulary.json")
    weights, _ = read_weights(folder / "weights.safetensors")
    vocabulary = Vocabulary(tuple(names["tags"]), tuple(names["words"]))
    rows, width = weights["word_vectors"].shape
    if rows != 1 + len(vocabulary.words) or width < len(vocabulary.tags):
        raise ValueError("the word vectors don't match the vocabulary")
    # Version 1 lacks the fields that have defaults.
    given = {part.name: config[part.name] for part in fields(Architecture) if part.name in config}
    embedding = Embedding(vocabulary, weights["word_vectors"], weights.get("ngram_vectors"))
    network = Network(Architecture(**given), embedding, seeds=[0])
    network.load_state_dict(weights)
    return network.eval()


def save_opening(folder: Path, words: int) -> None:
    write_json(folder / _DOCUMENTS, {"format_version": 1, "opening": words})


def read_opening(folder: Path) -> int | None:
    """How much of a document a model reads. None if it learnt from single sentences."""
    if not (folder / _DOCUMENTS).exists():
        return None
    with reading_model(folder):
        content = read_json(folder / _DOCUMENTS)
        check_version(folder, content["format_version"], 1)
        return max(1, int(content["opening"]))


def locate_model(name: str | os.PathLike[str], *, packaged_as: str = "compressor") -> Path:
    """The folder of `packaged`, of a model, of a seed, or of a run's best seed."""
    folder = packaged("data") / "models" / packaged_as if name == "packaged" else Path(name)
    folder = folder.expanduser()
    if (folder / "summary.json").is_file():
        with reading_model(folder):
            folder /= f"seed_{int(read_json(folder / 'summary.json')['best_seed'])}"
    for candidate in (folder, folder / "model"):
        if (candidate / "config.json").is_file():
            return candidate
    raise InputError(
        f'There is no model at "{name}". Give packaged, a finished run folder, or a folder such as '
        "RUN/seed_0/model."
    )
