"""Write and read a run folder. docs/formats.md describes its files."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from treeprune.errors import InputError, place
from treeprune.evaluation.metrics import selection_key, shared_names
from treeprune.files.records import read_json
from treeprune.files.text import read_text
from treeprune.files.writing import write_json, write_jsonl

FORMAT_VERSION = 1
HELD_OUT_SPLITS = ("validation", "test")
CONFIG = "config.yaml"
SUMMARY = "summary.json"
SCORES = "scores.json"
"""A parser's run has this in place of a summary."""
DATA = "data.json"
FAILURE = "failure.json"
REFERENCES = "references.jsonl"
METRICS_FILE = "metrics.json"
PREDICTIONS = "predictions.jsonl"
TREES = "trees.jsonl"
PROBABILITIES = "probabilities.jsonl"
LANGUAGE_TEXT = "language model's text"
"""The name of that input among a run's checksums."""

Metrics = dict[str, float]
Spread = dict[str, dict[str, float]]
"""{metric: {"mean": …, "std": …}}"""
Baselines = dict[str, dict[str, Metrics]]
"""{"copy", "first_words", "first_bytes" or "derived": {split: metrics}}"""

_PACKAGES = ("treeprune", "torch", "pytorch-lightning", "hydra-core", "wandb", "gensim", "numpy")
_NEEDED_TO_SELECT = ("t", "compression_rate", "gold_compression_rate")
_REMEDY = "Restore the file, or delete this run's folder and train it again."

Content = TypeVar("Content")


@dataclass(frozen=True)
class SeedResult:
    """One seed's metrics at its best epoch, and its curves with one entry an epoch."""

    seed: int
    best_epoch: int
    validation: Metrics
    test: Metrics
    history: list[Metrics]
    rate_curve: list[Metrics] = field(default_factory=list)
    """The test set's compression_rate and f1 at each of several thresholds."""
    tuned_threshold: float | None = None
    """The threshold that met target_rate. The saved model is shifted so that it lies at 0.5."""
    nodes: list[dict[str, Any]] = field(default_factory=list)
    """The accuracies of a kernel system's classifiers."""


@dataclass(frozen=True)
class CorpusFacts:
    title: str
    sentences: dict[str, int]
    """The number of sentences in each split."""
    tags: int
    words: int
    vector_size: int
    unknown_word_share: float
    """The percentage of the test tokens that have no word vector."""


@dataclass(frozen=True)
class Run:
    """A finished run."""

    path: Path
    config: dict[str, Any]
    seeds: tuple[SeedResult, ...]
    corpus: CorpusFacts
    baselines: Baselines
    parser: str
    data_checksum: str
    inputs: dict[str, str] | None = None
    """The checksums of its other inputs, if it recorded them."""
    unused_keys: list[str] | None = None
    """The config's keys that its model ignores, if it recorded them."""

    @property
    def trained_on(self) -> str:
        """The title of its training corpus, which only an evaluation's test corpus differs from."""
        return str((self.config.get("trained_on") or {}).get("title", self.corpus.title))

    @property
    def best_seed(self) -> SeedResult:
        return max(self.seeds, key=lambda s: selection_key(s.validation, criterion(self.config)))


@dataclass(frozen=True)
class _Summary:
    format_version: int
    seeds: list[int]
    corpus: CorpusFacts
    baselines: Baselines
    parser: str
    data_checksum: str
    inputs: dict[str, str] | None = None
    unused_keys: list[str] | None = None


def seed_folder(run: Path, seed: int) -> Path:
    return run / f"seed_{seed}"


def checkpoint_path(run: Path, seeds: Sequence[int]) -> Path:
    return run / f"checkpoint_{seeds[0]}-{seeds[-1]}.safetensors"


def write_seed(run: Path, result: SeedResult, predictions: Iterable[Mapping[str, Any]]) -> None:
    folder = seed_folder(run, result.seed)
    write_jsonl(folder / PREDICTIONS, predictions)
    write_json(folder / METRICS_FILE, asdict(result))


def write_references(run: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Keep the test rows with the run, so that reporting and scoring need no corpus."""
    write_jsonl(run / REFERENCES, rows)


def write_summary(
    run: Path,
    *,
    seeds: Sequence[SeedResult],
    corpus: CorpusFacts,
    data_checksum: str,
    parser: str,
    baselines: Baselines,
    select_by: str = "t",
    unused_keys: list[str] | None = None,
    inputs: dict[str, str] | None = None,
) -> None:
    """Mark the run as finished. Call this last."""
    numbers = [result.seed for result in seeds]
    summary = _Summary(
        FORMAT_VERSION, numbers, corpus, baselines, parser, data_checksum, inputs, unused_keys
    )
    spreads = {split: spread(seeds, split) for split in HELD_OUT_SPLITS}
    # Stored so that loading a run's model needs nothing but this file.
    best = max(seeds, key=lambda result: selection_key(result.validation, select_by)).seed
    extras = {"best_seed": best, "versions": _versions()}
    write_json(run / SUMMARY, asdict(summary) | extras | spreads)
    (run / FAILURE).unlink(missing_ok=True)


def write_failure(run: Path, message: str) -> None:
    write_json(run / FAILURE, {"message": message})


def read_data(run: Path) -> dict[str, Any]:
    """Return what the run recorded of its inputs when it began, if it has begun."""
    path = run / DATA
    return _checked(dict[str, Any], read_json(path), path) if path.exists() else {}


def read_failure(run: Path) -> str | None:
    """Say why the run failed, if it did."""
    path = run / FAILURE
    return _checked(dict[str, str], read_json(path), path).get("message") if path.exists() else None


def is_finished(run: Path) -> bool:
    return (run / SUMMARY).is_file()


def spread(seeds: Sequence[SeedResult], split: str) -> Spread:
    """Return the mean and sample deviation of each metric that all seeds have (0 for one seed)."""
    rows: list[Metrics] = [getattr(result, split) for result in seeds]
    columns = {name: [row[name] for row in rows] for name in shared_names(rows)}
    return {
        name: {"mean": fmean(values), "std": stdev(values) if len(values) > 1 else 0.0}
        for name, values in columns.items()
    }


def criterion(config: Mapping[str, Any]) -> str:
    """Return the validation metric that ranks a run's seeds."""
    return str(config.get("select_by", "t"))


def read_config(run: Path) -> dict[str, Any]:
    path = run / CONFIG
    try:
        config = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = place(path, mark.line + 1) if mark else path
        raise InputError(f"{where}: this is not valid YAML. {_REMEDY}") from error
    return _checked(dict[str, Any], config, path)


def read_run(run: Path) -> Run:
    if not is_finished(run):
        raise InputError(f"{run} is not a finished run: it has no {SUMMARY}. Train it to the end.")
    summary = _read_summary(run / SUMMARY)
    return Run(
        path=run,
        config=read_config(run),
        seeds=tuple(read_seed(run, seed) for seed in summary.seeds),
        corpus=summary.corpus,
        baselines=summary.baselines,
        parser=summary.parser,
        data_checksum=summary.data_checksum,
        inputs=summary.inputs,
        unused_keys=summary.unused_keys,
    )


def _read_summary(path: Path) -> _Summary:
    content = read_json(path)
    version = content.get("format_version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this treeprune reads up to "
            f"{FORMAT_VERSION}. Upgrade treeprune."
        )
    summary = _checked(_Summary, content, path)
    if not summary.seeds:
        raise InputError(f"{path} is damaged: it lists no seeds. {_REMEDY}")
    return summary


def read_seed(run: Path, seed: int) -> SeedResult:
    path = seed_folder(run, seed) / METRICS_FILE
    result = _checked(SeedResult, read_json(path), path)
    measured = result.validation or result.test
    if missing := [name for name in _NEEDED_TO_SELECT if name not in measured]:
        raise InputError(f"{path} is damaged: validation.{missing[0]} is missing. {_REMEDY}")
    return result


def _checked(shape: type[Content], content: object, path: Path) -> Content:
    try:
        return TypeAdapter(shape).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
        part = ".".join(map(str, first["loc"])) or "its content"
        fault = "is missing" if first["type"] == "missing" else "is of the wrong kind"
        raise InputError(f"{path} is damaged: {part} {fault}. {_REMEDY}") from error


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
