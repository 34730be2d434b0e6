"""Who may write to a run folder: one process, with the configuration and data that began it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from treeprune.corpora.corpus import Corpus
from treeprune.errors import InputError
from treeprune.files.records import read_json
from treeprune.files.writing import write_json, write_text
from treeprune.runs.folder import CONFIG, configuration, read_config
from treeprune.training.config.sections import Section
from treeprune.training.config.settings import Settings

_DATA = "data.json"
_ELSEWHERE = "Choose another output_dir."


def check_folder(settings: Settings) -> None:
    """Refuse a folder that holds anything but this very run."""
    _check(settings.folder, settings.model_dump())


def claim_parser_folder(key: str, settings: Section, folder: Path) -> None:
    config = {key: settings.model_dump(), "output_dir": str(folder.resolve())}
    _check(folder, config)
    _write(folder, config)


def _check(folder: Path, config: Mapping[str, Any]) -> None:
    if (folder / CONFIG).is_file():
        before, now = _identity(read_config(folder)), _identity(config)
        # `configuration` leaves out the keys that later releases added, unless they are set.
        for key in [key for key in before | now if before.get(key) != now.get(key)]:
            raise InputError(
                f"{folder} holds another run: its {key} is {before.get(key, 'unset')}, "
                f"not {now.get(key, 'unset')}. {_ELSEWHERE}"
            )
    elif folder.is_file() or any(folder.glob("[!.]*")):
        raise InputError(f"{folder} is neither empty nor a run folder. {_ELSEWHERE}")


def write_config(settings: Settings) -> None:
    _write(settings.folder, settings.model_dump() | {"output_dir": str(settings.folder.resolve())})


def _write(folder: Path, config: Mapping[str, Any]) -> None:
    write_text(folder / CONFIG, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))


@contextmanager
def claimed(settings: Settings, corpus: Corpus) -> Iterator[None]:
    folder = settings.folder
    check_folder(settings)
    if not (folder / CONFIG).exists():
        write_config(settings)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"Another process is training in {folder}. {_ELSEWHERE}") from error
    with lock:
        check_data(folder, corpus)
        if not (folder / _DATA).exists():
            write_json(folder / _DATA, _data(corpus))
        # Scratch files of a process that was killed while it wrote.
        for leftover in folder.rglob(".*.partial"):
            leftover.unlink()
        yield


def check_data(folder: Path, corpus: Corpus) -> None:
    if (folder / _DATA).exists() and read_json(folder / _DATA) != _data(corpus):
        raise InputError(f"The corpus has changed since {folder} was begun. {_ELSEWHERE}")


def _data(corpus: Corpus) -> dict[str, object]:
    added = {"added_checksums": list(corpus.added_checksums)} if corpus.added_checksums else {}
    return {"checksum": corpus.checksum, "parser": corpus.parser, **added}


def _identity(config: Mapping[str, Any]) -> dict[str, Any]:
    flat = {key: config.get(key) for key in ("seed", "seeds")}
    for key, value in configuration(config).items():
        nested = isinstance(value, Mapping)
        flat |= {f"{key}.{k}": v for k, v in value.items()} if nested else {key: value}
    # A corpus may move: its checksum says whether it is the same.
    return {key: value for key, value in flat.items() if not key.endswith("path")}
