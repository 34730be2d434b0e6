"""The model folder. Its config.json names a registered kind, which reads and writes the rest."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from treeprune.errors import InputError
from treeprune.files.locations import packaged
from treeprune.files.records import read_json
from treeprune.files.weights import check_version, reading_model
from treeprune.files.writing import write_json
from treeprune.models.scorer import Scorer
from treeprune.registry import KINDS

WEIGHTS = "weights.safetensors"
_CONFIG = "config.json"
_DOCUMENTS = "documents.json"
Model = TypeVar("Model", bound=Scorer)


class Kind(ABC, Generic[Model]):
    """A kind says how its models are saved and loaded."""

    version: ClassVar[int]
    """The format that it writes. It must read every earlier one too."""

    @abstractmethod
    def save(self, folder: Path, model: Model, position: int) -> dict[str, Any]:
        """Write the model's files, and return what config.json should hold."""

    @abstractmethod
    def load(self, folder: Path, config: dict[str, Any]) -> Model: ...


def save_model(
    folder: Path, model: Scorer, *, position: int = 0, opening: int | None = None
) -> None:
    """Save the seed at one position of a stack. A model of documents has an `opening`."""
    kind = KINDS[model.kind]()
    header = {"format_version": kind.version, "kind": model.kind}
    write_json(folder / _CONFIG, header | kind.save(folder, model, position))
    if opening:
        write_json(folder / _DOCUMENTS, {"format_version": 1, "opening": opening})
    else:
        (folder / _DOCUMENTS).unlink(missing_ok=True)


def load_model(folder: Path) -> Scorer:
    with reading_model(folder):
        config = read_json(folder / _CONFIG)
        if config["kind"] not in KINDS:
            raise InputError(
                f'{folder} holds a model of the kind "{config["kind"]}", not one that compresses: '
                f"{', '.join(KINDS)}."
            )
        kind = KINDS[config["kind"]]()
        check_version(folder, config["format_version"], kind.version)
        model: Scorer = kind.load(folder, config)
        return model


def read_opening(folder: Path) -> int | None:
    """Return how many words of a document a model reads, or None if it learnt from sentences."""
    if not (folder / _DOCUMENTS).exists():
        return None
    with reading_model(folder):
        content = read_json(folder / _DOCUMENTS)
        check_version(folder, content["format_version"], 1)
        return max(1, int(content["opening"]))


def locate_model(name: str | os.PathLike[str], *, packaged_as: str = "compressor") -> Path:
    """Find the folder of `packaged`, of a model, of a seed, or of a run's best seed."""
    folder = packaged("data") / "models" / packaged_as if name == "packaged" else Path(name)
    folder = folder.expanduser()
    if (folder / "summary.json").is_file():
        with reading_model(folder):
            folder /= f"seed_{int(read_json(folder / 'summary.json')['best_seed'])}"
    for candidate in (folder, folder / "model"):
        if (candidate / _CONFIG).is_file():
            return candidate
    raise InputError(
        f'There is no model at "{name}". Give packaged, a finished run folder, or a folder such as '
        "RUN/seed_0/model."
    )
