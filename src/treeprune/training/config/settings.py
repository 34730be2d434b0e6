"""The typed schema of a training config."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, SerializeAsAny, TypeAdapter, ValidationError, field_validator

from treeprune.corpora.mixing import named_source
from treeprune.corpora.sources import CORPORA, Custom, Source
from treeprune.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint
from treeprune.runs.folder import configuration
from treeprune.training.config.sections import (
    EMBEDDING_SETTINGS,
    MODEL_SETTINGS,
    Count,
    EmbeddingSettings,
    ModelSettings,
    Positive,
    PretrainedSettings,
    Section,
    StatisticalSettings,
    VectorFileSettings,
)

Seed = Annotated[int, Field(ge=0, lt=2**32)]
Rate = Annotated[float, Field(gt=1, le=100)]
OwnSection = TypeVar("OwnSection", bound=Section)
FROM_PARSER = "parser"


class HeadSettings(Section):
    name: str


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


class DiscourseSettings(Section):
    span_c: Positive
    label_c: Positive


class Settings(Section):
    corpus: dict[str, Any]
    annotator: Count
    parser: str
    model: SerializeAsAny[ModelSettings]
    head: HeadSettings
    embedding: SerializeAsAny[EmbeddingSettings]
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
    also_train_on: list[str] = Field(default_factory=list)
    start_from: str | None = None
    epoch_size: Count | None = None
    select_by: Literal["t", "f1", "f1_at_gold_length", "accuracy", "last"] = "t"
    target_rate: Rate | list[Rate] | Literal["gold", "best_f1"] | None = None
    label: str | None = None

    @field_validator("model", mode="before")
    @classmethod
    def _own_model_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return MODEL_SETTINGS.get(str(value.get("name")), ModelSettings).model_validate(value)

    @field_validator("embedding", mode="before")
    @classmethod
    def _own_embedding_keys(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if (name := str(value.get("name"))) not in EMBEDDING_SETTINGS:
            raise unknown_name("embedding", name, EMBEDDING_SETTINGS)
        return EMBEDDING_SETTINGS[name].model_validate(value)

    @property
    def target(self) -> float | str | None:
        """target_rate, for this run's annotator."""
        rate = self.target_rate
        return rate[self.annotator - 1] if isinstance(rate, list) else rate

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
    for group in ("corpus", "embedding", "model"):
        if isinstance(keys := config.get(group), dict):
            paths = [key for key in keys if key.endswith("path") and keys[key] is not None]
            config[group] = keys | {key: _absolute(keys[key]) for key in paths}
    if config.get("start_from") not in (None, FROM_PARSER, "packaged"):
        config["start_from"] = _absolute(config["start_from"])
    if isinstance(names := config.get("also_train_on"), str | list):
        names = [names] if isinstance(names, str) else map(str, names)
        config["also_train_on"] = [_corpus_or_path(name) for name in names]
    if isinstance(model := config.get("model"), dict):
        lent = [key for key in model if key.endswith("_from") and model[key] is not None]
        config["model"] = model | {key: _corpus_or_path(str(model[key])) for key in lent}
    if config.get("label") is not None:
        config["label"] = str(config["label"])
    if "parser_training" in config or "discourse_training" in config:
        raise InputError("A parser is trained alone. Leave out -m.")
    try:
        settings = Settings.model_validate(config)
    except ValidationError as error:
        raise _explain(error) from error
    settings.source()
    for fault in _contradictions(settings):
        raise InputError(fault)
    return settings


def _contradictions(settings: Settings) -> Iterator[str]:
    model, trainer, rate = settings.model, settings.trainer, settings.target_rate
    is_pretrained = isinstance(model, PretrainedSettings)
    if trainer.cuda_graphs and (model.dropout or (trainer.devices, trainer.num_nodes) != (1, 1)):
        yield "trainer.cuda_graphs=true needs one device and model.dropout=0."
    if is_pretrained and (trainer.cuda_graphs or settings.head.name != "binary"):
        yield "model=pretrained needs head=binary and trainer.cuda_graphs=false."
    is_spread = (trainer.devices, trainer.num_nodes) != (1, 1)
    if isinstance(model, StatisticalSettings) and (settings.start_from or is_spread):
        yield f"model={model.name} trains anew, on one device. Leave out start_from and ddp."
    if settings.start_from == FROM_PARSER and not is_pretrained:
        yield f"start_from={FROM_PARSER} needs model=pretrained."
    if settings.parser == "none" and model.needs_trees:
        yield f"This {model.name} model reads trees, so parser=none is impossible."
    if rate is not None and settings.head.name != "binary":
        yield "target_rate needs head=binary, since only that has a threshold."
    if isinstance(rate, list) and len(rate) < settings.annotator:
        yield f"target_rate={rate} has no rate for annotator {settings.annotator}."
    if isinstance(settings.embedding, VectorFileSettings) and not settings.embedding.path:
        yield "embedding=file needs a path. Pass embedding.path=FILE."


def _corpus_or_path(name: str) -> str:
    return _absolute(name) if isinstance(named_source(name)[0], Custom) else name


def parse_section(kind: type[OwnSection], config: Mapping[str, Any], key: str) -> OwnSection:
    try:
        return kind.model_validate(config[key])
    except ValidationError as error:
        raise _explain(error, key) from error


def _absolute(path: object) -> str:
    # Hydra reads a folder named 2024 as a number.
    return str(Path(str(path)).expanduser().resolve())


def _explain(error: ValidationError, *section: str) -> InputError:
    fault = error.errors()[0]
    if isinstance(cause := fault.get("ctx", {}).get("error"), InputError):
        return cause
    # The place of a fault in a union ends with the name of a type.
    key = ".".join([*section, *map(str, fault["loc"])][:2])
    if key.startswith("target_rate"):
        return InputError(
            f"target_rate={fault['input']} is impossible: give a percentage such as 70, a list of "
            "one for each annotator, gold or best_f1."
        )
    if fault["type"] == "extra_forbidden":
        return InputError(f'Unknown key "{key}". `treeprune train --help` lists the keys.')
    if fault["type"] in ("model_type", "dict_type"):
        return InputError(f"This config has no group {key}. Write {key}.name={fault['input']}.")
    if fault["type"] == "missing":
        return InputError(f'The config lacks the key "{key}".')
    rule = re.sub(r"^(Input|String)", "it", fault["msg"])
    return InputError(f"{key}={fault['input']} is impossible: {rule}.")
