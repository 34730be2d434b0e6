"""Find a parser by name, and store our own: a low-rank adapter and the heads."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from treeprune.errors import InputError
from treeprune.files.adapters import merge_weights
from treeprune.files.hub import BaseModel
from treeprune.files.locations import file_checksum, packaged
from treeprune.files.weights import pack_weights, read_model_config, read_weights, reading_model
from treeprune.files.writing import write_bytes, write_json

if TYPE_CHECKING:
    from treeprune.parsing.network import ChartParser
    from treeprune.parsing.parser import Parser

FORMAT_VERSION = 1
KIND = "parser"
PACKAGED = "packaged"
ENCODER_PREFIX = "pretrained_model."
_WEIGHTS, _PUBLISHED_WEIGHTS = "weights.safetensors", "benepar_model.bin"


@dataclass(frozen=True)
class ParserConfig:
    base_model: BaseModel
    width: int
    tags: list[str]
    labels: list[str]


def save_parser(folder: Path, config: ParserConfig, trained: Mapping[str, Tensor]) -> None:
    """`trained` holds the heads, and for each adapted matrix NAME, NAME.down and NAME.up."""
    write_bytes(folder / _WEIGHTS, pack_weights({name: t.half() for name, t in trained.items()}))
    header = {"format_version": FORMAT_VERSION, "kind": KIND}
    write_json(folder / "config.json", header | asdict(config))


def locate_parser(name: str) -> Path:
    """Find the weights of `packaged`, of a folder, or of a downloaded benepar model."""
    folder = packaged("data") / "models" / "parser" if name == PACKAGED else Path(name).expanduser()
    if name.startswith("benepar_") and not folder.exists():
        import nltk.data

        try:
            folder = Path(nltk.data.find(f"models/{name}").path)
        except LookupError:
            raise InputError(
                f"{name} is not installed. Get it with: "
                f"python -c \"import benepar; benepar.download('{name}')\""
            ) from None
    for path in (folder / _WEIGHTS, folder / "model" / _WEIGHTS, folder / _PUBLISHED_WEIGHTS):
        if path.is_file():
            return path
    raise InputError(
        f'Unknown parser "{name}". Choose packaged, a benepar model such as benepar_en3, or a '
        "parser's folder; training also takes auto and given."
    )


def parser_checksum(name: str) -> str:
    return file_checksum(locate_parser(name))


def load_parser(name: str = PACKAGED, *, device: torch.device | str = "cpu") -> "Parser":
    weights = locate_parser(name)
    from treeprune.parsing.network import ChartParser
    from treeprune.parsing.packing import pack_matrices
    from treeprune.parsing.parser import Parser

    with reading_model(weights.parent):
        if weights.name == _WEIGHTS:
            network = _load_adapted(weights.parent)
        else:
            network = ChartParser.from_trained(str(weights.parent))
    if network.f_tag is None or network.pretrained_model is None:
        raise InputError(f"The parser {name} has no tagger or no pretrained encoder. Use another.")
    network.to(device).eval()
    if weights.name == _WEIGHTS:
        pack_matrices(network.pretrained_model)
    return Parser(network)


def _load_adapted(folder: Path) -> "ChartParser":
    from treeprune.parsing.network import new_parser

    config = read_model_config(folder, kind=KIND, version=FORMAT_VERSION)
    trained = read_weights(folder / _WEIGHTS)[0]
    encoder = str(BaseModel(**config["base_model"]).folder())
    network = new_parser(
        encoder, tags=config["tags"], labels=config["labels"], width=config["width"]
    )
    merge_weights(network.named_parameters(), trained, encoder=ENCODER_PREFIX)
    return network
