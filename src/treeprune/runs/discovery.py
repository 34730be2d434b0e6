"""Find the run folders under a folder, and tell the finished from the rest."""

import os
from collections.abc import Iterable
from pathlib import Path

from treeprune.errors import InputError
from treeprune.runs.folder import (
    CONFIG,
    FAILURE,
    SUMMARY,
    Run,
    is_finished,
    read_config,
    read_failure,
    read_run,
)


def find_run_folders(folder: Path) -> list[Path]:
    """List the run folders at or under `folder`, following links but visiting each once."""
    if not folder.is_dir():
        fault = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {fault}. Give a folder that `treeprune train` wrote runs to.")
    found, seen = [], set()
    for name, children, files in os.walk(folder, followlinks=True):
        path = Path(name)
        if path.resolve() in seen:
            children.clear()
            continue
        seen.add(path.resolve())
        # Hydra and W&B keep a config.yaml of their own in these.
        children[:] = sorted(c for c in children if not c.startswith(".") and c != "wandb")
        if FAILURE in files or (CONFIG in files and (SUMMARY in files or _was_started(path))):
            found.append(path)
    return found


def read_runs(paths: Iterable[Path]) -> tuple[list[Run], dict[Path, str]]:
    """Read the finished runs, and say of each other folder why it is left out."""
    runs, left_out = [], {}
    for path in paths:
        try:
            if is_finished(path):
                runs.append(read_run(path))
            elif (message := read_failure(path)) is not None:
                left_out[path] = f"failed: {message}"
            else:
                left_out[path] = "unfinished: still training, or interrupted"
        except InputError as error:
            left_out[path] = f"unreadable: {error}"
    return runs, left_out


def _was_started(path: Path) -> bool:
    """Tell a run's config.yaml from any other program's."""
    try:
        return {"corpus", "model", "seeds"} <= read_config(path).keys()
    except InputError:
        return False
