"""Tensors on disk, as safetensors: nothing is ever unpickled."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from treeprune.errors import InputError
from treeprune.files.records import read_json

_CHECKSUM = "sha256"


def pack_weights(tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None) -> bytes:
    """Return the bytes of a file that holds the tensors, the notes and a checksum of both."""
    plain, notes = {name: t.detach().cpu().contiguous() for name, t in tensors.items()}, notes or {}
    return save(plain, notes | {_CHECKSUM: _checksum(plain, notes)})


def in_float32(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """A stored network is in float32, whatever precision it was trained in."""
    return {name: t.float() if t.is_floating_point() else t for name, t in tensors.items()}


def read_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """Return a file's tensors and the notes that were packed with them."""
    try:
        with safe_open(path, framework="pt") as file:
            names, notes = file.keys(), dict(file.metadata() or {})
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path} is missing or damaged ({error}).") from error
    # Files of the earliest formats have no checksum.
    if (stored := notes.pop(_CHECKSUM, None)) and stored != _checksum(tensors, notes):
        raise InputError(
            f"{path} is damaged: it does not match its checksum. Restore it, or delete it and "
            "make it again."
        )
    return tensors, notes


def _checksum(tensors: Mapping[str, Tensor], notes: Mapping[str, str]) -> str:
    digest = hashlib.sha256(json.dumps(notes, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        if tensor.numel():
            digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


@contextmanager
def reading_model(folder: Path) -> Iterator[None]:
    """Turn whatever a damaged model's files set off into one line."""
    try:
        yield
    except InputError:
        raise
    except (AttributeError, LookupError, OSError, TypeError, ValueError, RuntimeError) as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(f"The model in {folder} is damaged ({cause}).") from error


def read_model_config(folder: Path, *, kind: str, version: int) -> dict[str, Any]:
    config: dict[str, Any] = read_json(folder / "config.json")
    if config["kind"] != kind:
        raise InputError(f'{folder} holds a model of the kind "{config["kind"]}", not a {kind}.')
    check_version(folder, config["format_version"], version)
    return config


def check_version(folder: Path, found: int, latest: int) -> None:
    if found > latest:
        raise InputError(
            f"{folder} has model format {found}, and this treeprune reads up to {latest}. "
            "Upgrade treeprune."
        )
