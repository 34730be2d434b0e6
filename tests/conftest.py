import gc
import io
import logging
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from treeprune.cli.app import main

# Before PyTorch is imported: tests run side by side, and its threads would wait for one another.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["OMP_WAIT_POLICY"] = "PASSIVE"
# As in the command: at the default threshold, collecting slows the libraries' imports.
gc.set_threshold(100_000, 50)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest tests go first, so that no worker is left alone with them at the end."""
    items.sort(key=lambda item: item.path.name != "test_scale.py")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep the tests away from the developer's corpora, cache and W&B account."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WANDB_", "TREEPRUNE_"))]:
            patch.delenv(name)
        patch.setenv("TREEPRUNE_CACHE", str(home / "cache"))
        patch.setenv("NETRC", str(home / "netrc"))
        for name in ("CONFIG", "CACHE", "DATA"):
            patch.setenv(f"WANDB_{name}_DIR", str(home / name.lower()))
        yield


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tiny_encoder import write_encoder

    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture
def fresh_treeprune(tmp_path):
    """Run the real command in a new process, in an empty folder."""

    def run(*arguments, stdin=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "treeprune", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    return run


@pytest.fixture
def treeprune(tmp_path, capfd):
    """The same in this process, which has the libraries loaded already."""

    def run(*arguments, stdin=None, env=None):
        capfd.readouterr()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as end:
            patch.chdir(tmp_path)
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            patch.setattr(sys, "argv", ["treeprune", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((stdin or "").encode())))
            for name, value in {"handlers": [], "propagate": True, "level": 0}.items():
                patch.setattr(logging.getLogger("treeprune"), name, value)
            main()
        return subprocess.CompletedProcess(arguments, end.value.code, *capfd.readouterr())

    return run
