"""Where the packaged files, the corpora and the cache are."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from treeprune.errors import InputError
from treeprune.files.writing import replacing


def packaged(name: str) -> Path:
    """Find `conf` or `data`: in the package in a wheel, at the top level in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / name if (package / name).is_dir() else package.parents[1] / name


def data_folder() -> Path | None:
    """The folder of corpora that TREEPRUNE_DATA names. It may be read-only."""
    value = os.environ.get("TREEPRUNE_DATA")
    return Path(value).expanduser() if value else None


def cache_folder() -> Path:
    value = os.environ.get("TREEPRUNE_CACHE")
    return Path(value).expanduser() if value else user_cache_path("treeprune")


def fingerprint(value: Any) -> str:
    """Return the SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_checksum(path: Path) -> str:
    """Return the SHA-256 of a file, or of the names and files in a folder, hidden ones aside."""
    try:
        if path.is_dir():
            return fingerprint({own.name: file_checksum(own) for own in path.glob("[!.]*")})
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """Return a file of the cache, which `make` writes if it is missing.

    Jobs that ask together wait for the first, so the work is done once.
    """
    path = cache_folder() / name
    if path.exists():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the cache folder {path.parent}: {error.strerror}. "
            "Set TREEPRUNE_CACHE to a folder that you can write to."
        ) from error
    with FileLock(path.with_name(path.name + ".lock")):
        if not path.exists():
            with replacing(path) as scratch:
                make(scratch)
    return path
