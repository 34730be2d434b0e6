"""The typed schema of a training config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator

from treeprune.corpora.mixing import named_source
from treeprune.corpora.resplitting import check_fold
from treeprune.corpora.sources import Custom
from treeprune.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint
from treeprune.keys import Count, NonNegative, Positive, Section, Seed, choose, parse_section
from treeprune.registry import CORPORA, EMBEDDINGS, FAMILIES, HEADS, METRICS, MODELS
from treeprune.runs.identity import configuration

Rate = Annotated[float, Field(gt=1, le=100)]
Keys = dict[str, Any]
_SELECTABLE = ("t", "f1", "f1_at_gold_length", "accuracy", "last")


class OpenSection(Section):
    """Its further keys are checked against the signature of whatever takes them."""

    model_config = ConfigDict(extra="allow")


class OptimizerSettings(OpenSection):
    learning_rate: Positive
    weight_decay: NonNegative

    def choice(self) -> Keys:
        """Return the keys that say which optimiser it is."""
        return dict(self.model_extra or {})


class TrainerSettings(OpenSection):
    accelerator: Literal["auto", "cpu", "gpu", "cuda"] = "auto"
    max_epochs: Count | Literal[-1] = 25
    stack: Count | None = None
    compiled: bool = True
    cuda_graphs: bool = False
    devices: Count | Annotated[list[Seed], Field(min_length=1)] | Literal["auto"] = 1
    num_nodes: Count = 1
    gradient_clip_val: NonNegative | None = None


class RunSettings(Section):
    """Every run has these, whatever it trains."""

    trainer: TrainerSettings = TrainerSettings()
    callbacks: Keys = Field(default_factory=dict)
    logger: Keys = Field(default_factory=lambda: {"name": "none"})
    output_dir: str | None


class Settings(RunSettings):
    """The settings of a run that trains a compressor."""

    corpus: Keys
    annotator: Count
    parser: str
    model: Keys
    head: Keys
    embedding: Keys
    memory_size: Count
    seed: Seed
    seeds: Count
    data_seed: Seed
    batch_size: Count
    patience: Count | None
    optimizer: OptimizerSettings
    scheduler: Keys = Field(default_factory=lambda: {"name": "auto"})
    metrics: dict[str, Keys | None] = Field(default_factory=dict)
    also_train_on: list[str] = Field(default_factory=list)
    folds: int | None = None
    fold: int = 0
    train_share: float = 1.0
    start_from: str | None = None
    epoch_size: Count | None = None
    select_by: str = "t"
    target_rate: Rate | list[Rate] | Literal["gold", "best_f1"] | None = None
    label: str | None = None

    @field_validator("target_rate", mode="wrap")
    @classmethod
    def _explain_the_rate(cls, value: Any, check: Any) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise InputError(
                f"target_rate={value} is impossible: give a percentage such as 70, a list of one "
                "for each annotator, gold or best_f1."
            ) from None

    @property
    def target(self) -> float | str | None:
        """The target_rate of this run's annotator."""
        rate = self.target_rate
        if isinstance(rate, list) and len(rate) < self.annotator:
            raise InputError(f"target_rate={rate} has no rate for annotator {self.annotator}.")
        return rate[self.annotator - 1] if isinstance(rate, list) else rate

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)

    @property
    def folder(self) -> Path:
        return Path(self.output_dir) if self.output_dir else Path("runs") / self.run_name

    @property
    def group_name(self) -> str:
        """The configuration's name. Its seeds share it, stacked or not."""
        corpus = f"{self.corpus['name']}-a{self.annotator}"
        digest = fingerprint(configuration(self.model_dump()))[:6]
        return f"{corpus}-{self.model['name']}-{self.head['name']}-{self.memory_size}-{digest}"

    @property
    def run_name(self) -> str:
        last = f"-{self.seed_range[-1]}" if self.seeds > 1 else ""
        return f"{self.group_name}-seed{self.seed}{last}"


class CorpusSettings(Section):
    """An evaluation has these."""

    corpus: Keys
    annotator: Count
    parser: str
    folds: int | None
    fold: int
    metrics: dict[str, Keys]
    label: str | None
    output_dir: str | None
    device: str


def parse_corpus_settings(config: Mapping[str, Any]) -> CorpusSettings:
    own = _with_absolute_paths(config) | {"device": config["trainer"]["accelerator"]}
    settings = parse_section(CorpusSettings, {key: own[key] for key in CorpusSettings.model_fields})
    check_fold(settings.folds, settings.fold)
    return settings


def own_section(config: Mapping[str, Any]) -> str | None:
    """Return the family that the config gives a section FAMILY_training, as a parser has."""
    return next((family for family in FAMILIES if f"{family}_training" in config), None)


def parse_run_settings(config: Mapping[str, Any]) -> RunSettings:
    shared = {key: config[key] for key in RunSettings.model_fields if key in config}
    return parse_section(RunSettings, shared | {"output_dir": _absolute(config["output_dir"])})


def parse_settings(config: Mapping[str, Any]) -> Settings:
    """Check a resolved config, and name in it every default that the run will use."""
    if own_section(config):
        raise InputError("A parser is trained alone. Leave out -m.")
    settings = parse_section(Settings, _with_absolute_paths(config))
    if settings.select_by not in (known := [*_SELECTABLE, *METRICS.plugins()]):
        raise unknown_name("select_by", settings.select_by, known)
    choose(CORPORA, settings.corpus)
    # Only these import PyTorch, so the mistakes above are answered at once.
    from treeprune.training.lightning.arguments import checked_metrics, family_of
    from treeprune.training.lightning.optimizers import as_section

    chosen = {
        r.role: choose(r, getattr(settings, r.role)).section() for r in (MODELS, HEADS, EMBEDDINGS)
    }
    defaults = family_of(chosen["model"]["name"]).defaults
    rates = settings.optimizer.model_dump(include={"learning_rate", "weight_decay"})
    optimizer = as_section("optimizer", settings.optimizer.choice(), defaults.optimizer)
    selected = {settings.select_by: None} if settings.select_by not in _SELECTABLE else {}
    resolved = {
        "optimizer": OptimizerSettings(**rates, **optimizer),
        "scheduler": as_section("scheduler", settings.scheduler, defaults.scheduler),
        "metrics": checked_metrics(selected | settings.metrics),
        "callbacks": {name: own for name, own in settings.callbacks.items() if own is not None},
    }
    return settings.model_copy(update={**chosen, **resolved})


def _with_absolute_paths(config: Mapping[str, Any]) -> Keys:
    """Tie the paths in a config to the folder where the user stands."""
    config = dict(config)
    if config.get("output_dir") is not None:
        config["output_dir"] = _absolute(config["output_dir"])
    for group in ("corpus", "embedding", "model", "head"):
        if isinstance(keys := config.get(group), dict):
            config[group] = _with_own_paths_absolute(keys)
    if isinstance(metrics := config.get("metrics"), dict):
        config["metrics"] = {name: _with_own_paths_absolute(own) for name, own in metrics.items()}
    if config.get("start_from") not in (None, "parser", "packaged"):
        config["start_from"] = _absolute(config["start_from"])
    if isinstance(names := config.get("also_train_on"), str | list):
        names = [names] if isinstance(names, str) else map(str, names)
        config["also_train_on"] = [_corpus_or_path(name) for name in names]
    if isinstance(model := config.get("model"), dict):
        lent = [key for key in ("syntax_from", "discourse_from") if model.get(key) is not None]
        config["model"] = model | {key: _corpus_or_path(str(model[key])) for key in lent}
    if config.get("label") is not None:
        config["label"] = str(config["label"])
    return config


def _with_own_paths_absolute(keys: Any) -> Any:
    if not isinstance(keys, dict):
        return keys
    paths = [key for key in keys if key.endswith("path") and keys[key] is not None]
    # A plugin's key such as max_path may hold a number.
    paths = [key for key in paths if key == "path" or isinstance(keys[key], str)]
    return keys | {key: _absolute(keys[key]) for key in paths}


def _corpus_or_path(name: str) -> str:
    return _absolute(name) if isinstance(named_source(name)[0], Custom) else name


def _absolute(path: object) -> str:
    # Hydra reads a folder named 2024 as a number.
    return str(Path(str(path)).expanduser().resolve())
