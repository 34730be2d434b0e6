"""The typed schema of a training config."""

import dataclasses
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from treeprune.corpora.sources import CORPORA, Source
from treeprune.files.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint
from treeprune.runs.folder import configuration

Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Positive = Annotated[float, Field(gt=0)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class ModelSettings(Section):
    name: str
    dropout: Annotated[float, Field(ge=0, lt=1)]


class HeadSettings(Section):
    name: str


class EmbeddingSettings(Section):
    name: Literal["word2vec"]
    epochs: Count
    window: Count
    negative: Count
    min_count: Count
    skip_gram: bool
    norm: Positive


class OptimizerSettings(Section):
    learning_rate: Positive
    weight_decay: Annotated[float, Field(ge=0)]


class TrainerSettings(Section):
    accelerator: Literal["auto", "cpu", "gpu"]
    max_epochs: Count
    stack: Count | None
    compiled: bool
    cuda_graphs: bool
    devices: Count | Literal["auto"]
    num_nodes: Count


class LoggerSettings(Section):
    name: Literal["wandb", "csv", "none"]
    project: Annotated[str, Field(pattern=r"^[^/\\#?%:,]{1,128}$")] = "treeprune"
    entity: str | None = None
    mode: Literal["auto", "online", "offline"] = "auto"


class ParserSettings(Section):
    encoder: str
    revision: str
    rank: Count
    width: Annotated[int, Field(ge=2)]
    epochs: Count
    learning_rate: Positive
    batch_words: Count
    longest_sentence: Annotated[int, Field(ge=1, le=150)]
    seed: Seed


class Settings(Section):
    corpus: dict[str, Any]
    annotator: Count
    parser: str
    model: ModelSettings
    head: HeadSettings
    embedding: EmbeddingSettings
    memory_size: Count
    seed: Seed
    seeds: Count
    data_seed: Seed
    batch_size: Count
    patience: Count | None
    optimizer: OptimizerSettings
    trainer: TrainerSettings
    logger: LoggerSettings
    output_dir: str | None

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def folder(self) -> Path:
        return Path(self.output_dir) if self.output_dir else Path("runs") / self.run_name

    @property
    def group_name(self) -> str:
        """Names the configuration. Its seeds share it, stacked or not."""
        corpus = f"{self.corpus['name']}-a{self.annotator}"
        digest = fingerprint(configuration(self.model_dump()))[:6]
        return f"{corpus}-{self.model.name}-{self.head.name}-{self.memory_size}-{digest}"

    @property
    def run_name(self) -> str:
        last = f"-{self.seed_range[-1]}" if self.seeds > 1 else ""
        return f"{self.group_name}-seed{self.seed}{last}"

    def source(self) -> Source:
        options = dict(self.corpus)
        kind = CORPORA[options.pop("name", "")]
        keys = [field.name for field in dataclasses.fields(kind)]
        for key in options.keys() - keys:
            raise unknown_name("key", f"corpus.{key}", [f"corpus.{k}" for k in ["name", *keys]])
        try:
            return TypeAdapter(kind).validate_python(options)
        except ValidationError as error:
            raise _explain(error, "corpus") from error


def parse_settings(config: Mapping[str, Any]) -> Settings:
    """Check a resolved config, and tie the paths in it to the folder where the user stands."""
    config = dict(config)
    if config.get("output_dir") is not None:
        config["output_dir"] = _absolute(config["output_dir"])
    if isinstance(corpus := config.get("corpus"), dict):
        paths = [key for key, value in corpus.items() if key.endswith("path") and value is not None]
        config["corpus"] = corpus | {key: _absolute(corpus[key]) for key in paths}
    if "parser_training" in config:
        raise InputError("A parser is trained alone. Leave out -m.")
    try:
        settings = Settings.model_validate(config)
    except ValidationError as error:
        raise _explain(error) from error
    settings.source()
    trainer = settings.trainer
    if trainer.cuda_graphs and (
        settings.model.dropout or (trainer.devices, trainer.num_nodes) != (1, 1)
    ):
        raise InputError("trainer.cuda_graphs=true needs one device and model.dropout=0.")
    return settings


def parse_parser_settings(section: Any) -> ParserSettings:
    try:
        return ParserSettings.model_validate(section)
    except ValidationError as error:
        raise _explain(error, "parser_training") from error


def _absolute(path: object) -> str:
    # Hydra reads a folder named 2024 as a number.
    return str(Path(str(path)).expanduser().resolve())


def _explain(error: ValidationError, *section: str) -> InputError:
    fault = error.errors()[0]
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return cause
    # The place of a fault in a union ends with the name of a type.
    key = ".".join([*section, *map(str, fault["loc"])][:2])
    if fault["type"] == "extra_forbidden":
        return InputError(f'Unknown key "{key}". `treeprune train --help` lists the keys.')
    if fault["type"] in ("model_type", "dict_type"):
        return InputError(f"This config has no group {key}. Write {key}.name={fault['input']}.")
    if fault["type"] == "missing":
        return InputError(f'The config lacks the key "{key}".')
    rule = re.sub(r"^(Input|String)", "it", fault["msg"])
    return InputError(f"{key}={fault['input']} is impossible: {rule}.")
