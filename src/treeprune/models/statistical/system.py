"""A channel with its language model and their weights, and the folder that holds them."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from treeprune.files.records import read_json
from treeprune.files.writing import write_text
from treeprune.models.statistical.language import LanguageModel
from treeprune.models.statistical.ngrams import read_arpa, write_arpa
from treeprune.models.statistical.noisy_channel import NoisyChannel
from treeprune.models.statistical.scores import Channel
from treeprune.models.statistical.svm import KernelChannel

_CHANNELS: dict[str, Callable[[Any], Channel]] = {
    "noisy_channel": NoisyChannel.restored,
    "tree_kernel": KernelChannel.restored,
}


@dataclass(frozen=True)
class Search:
    """A pruning scores channel + language_weight · fluency + word_bonus · its words."""

    beam: int
    sentences: int
    constraints: bool
    language_weight: float = 0.3
    word_bonus: float = 0.0


@dataclass(frozen=True)
class System:
    name: str
    channel: Channel
    language: LanguageModel
    search: Search


def write_system(folder: Path, system: System) -> dict[str, Any]:
    """Write the system's files, and return what its config.json should hold."""
    write_text(folder / "channel.json", json.dumps(system.channel.stored()))
    write_arpa(folder / "general.arpa", system.language.general)
    write_arpa(folder / "headlines.arpa", system.language.headlines)
    share = system.language.headline_share
    return {"channel": system.name, "headline_share": share, "search": asdict(system.search)}


def read_system(folder: Path, config: dict[str, Any]) -> System:
    channel = _CHANNELS[config["channel"]](read_json(folder / "channel.json"))
    general, headlines = (read_arpa(folder / f"{n}.arpa") for n in ("general", "headlines"))
    language = LanguageModel(general, headlines, float(config["headline_share"]))
    search = TypeAdapter(Search).validate_python(config["search"])
    return System(config["channel"], channel, language, search)
