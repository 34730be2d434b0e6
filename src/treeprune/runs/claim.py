"""Who may write to a run folder: one process, with the configuration and inputs that began it."""

import logging
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from treeprune.errors import InputError
from treeprune.files.writing import write_json, write_text
from treeprune.runs.folder import (
    CONFIG,
    DATA,
    FAILURE,
    METRICS_FILE,
    SCORES,
    is_finished,
    read_config,
    read_data,
)
from treeprune.runs.identity import configuration, flattened

log = logging.getLogger(__name__)
_ELSEWHERE = "Choose another output_dir."
Config = Mapping[str, Any]


@dataclass(frozen=True)
class Inputs:
    """A run is what went into it, by content and wherever it lies."""

    corpus: Mapping[str, Any]
    """The corpus's checksum and parser, as data.json holds them."""
    checksums: Mapping[str, Callable[[], str]]
    """Every other input, under its config key if it has one."""


def has_ended(folder: Path) -> bool:
    """Say whether a compressor's or a parser's run is finished."""
    return is_finished(folder) or (folder / SCORES).is_file()


def check_folder(folder: Path, config: Config) -> None:
    """Refuse a folder that holds anything but this very run, or the start of a failed one."""
    if not (folder / CONFIG).is_file():
        if folder.is_file() or any(folder.glob("[!.]*")):
            raise InputError(f"{folder} is neither empty nor a run folder. {_ELSEWHERE}")
    elif not _is_false_start(folder):
        before, now = _identity(read_config(folder)), _identity(config)
        # An input may move: its checksum says whether it is the same.
        by_content = read_data(folder).get("inputs", {})
        for key in [key for key in before | now if before.get(key) != now.get(key)]:
            if not (key.endswith("path") or key in by_content):
                raise InputError(
                    f"{folder} holds another run: its {key} is {before.get(key, 'unset')}, "
                    f"not {now.get(key, 'unset')}. {_ELSEWHERE}"
                )


def check_inputs(folder: Path, config: Config, inputs: Inputs) -> None:
    """Refuse inputs other than those that the folder's run began with."""
    recorded = read_data(folder)
    if not recorded or _is_false_start(folder):
        return
    checksums = recorded.pop("inputs", None)
    if recorded != inputs.corpus:
        raise InputError(f"The corpus has changed since {folder} was begun. {_ELSEWHERE}")
    before, now = _identity(read_config(folder)), _identity(config)
    if checksums is None:
        for key in [key for key in inputs.checksums if before.get(key) != now.get(key)]:
            log.warning(
                "warning: %s has no checksum of its %s, %s. Taking %s for the same file.",
                *(folder, key, before.get(key), now.get(key)),
            )
        return
    for key in dict.fromkeys([*checksums, *inputs.checksums]):
        try:
            checksum = inputs.checksums[key]() if key in inputs.checksums else None
        except InputError as error:
            # A finished run's scores outlive the files that it was trained from.
            if not has_ended(folder) or before.get(key) != now.get(key):
                raise
            log.warning("warning: %s So its %s is not compared with the run's.", error, key)
            continue
        if checksum != checksums.get(key):
            named = f"{key}={now[key]}" if now.get(key) else f"the {key}"
            raise InputError(f"{folder} was begun with other content in {named}. {_ELSEWHERE}")


def write_config(folder: Path, config: Config) -> None:
    whole = {**config, "output_dir": str(folder.resolve())}
    write_text(folder / CONFIG, yaml.safe_dump(whole, sort_keys=False, allow_unicode=True))


@contextmanager
def claimed(folder: Path, config: Config, inputs: Inputs) -> Iterator[None]:
    check_folder(folder, config)
    if not (folder / CONFIG).exists():
        write_config(folder, config)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another process is training in {folder}. {_ELSEWHERE}") from error
    with lock:
        # Another process may have got further while this one read its data.
        check_folder(folder, config)
        check_inputs(folder, config, inputs)
        if _is_false_start(folder):
            _clear(folder)
            write_config(folder, config)
        if not has_ended(folder) and "inputs" not in read_data(folder):
            checksums = {key: checksum() for key, checksum in inputs.checksums.items()}
            write_json(folder / DATA, {**inputs.corpus, "inputs": checksums})
        # These are the scratch files of a process that was killed while it wrote.
        for leftover in folder.rglob(".*.partial"):
            leftover.unlink()
        yield


def _is_false_start(folder: Path) -> bool:
    """Say whether one of our runs began here, and ended before it had anything to keep."""
    has_begun = any((folder / name).exists() for name in (DATA, FAILURE))
    results = ("checkpoint*", f"seed_*/{METRICS_FILE}")
    return has_begun and not has_ended(folder) and not any(any(folder.glob(p)) for p in results)


def _clear(folder: Path) -> None:
    """Remove what a false start left that the next run's own files would be mixed up with."""
    for name in (DATA, FAILURE):
        (folder / name).unlink(missing_ok=True)
    for pattern in ("seed_*/model", "tensorboard/seeds_*", "csv/seeds_*"):
        for path in folder.glob(pattern):
            shutil.rmtree(path)


def _identity(config: Config) -> dict[str, Any]:
    return {key: config.get(key) for key in ("seed", "seeds")} | flattened(configuration(config))
