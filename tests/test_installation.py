"""The README's examples, run from a built wheel, outside the checkout."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from treeprune import __version__

CHECKOUT = Path(__file__).parents[1]
README = (CHECKOUT / "README.md").read_text("utf-8")
EXAMPLES = re.findall(r"^\$ (treeprune .*)\n((?:[^$`].*\n)*)", README, re.MULTILINE)
# Runs a script once for each command line, in one process, since imports take most of the time.
IN_TURN = """
import json, runpy, sys
script, commands = sys.argv[1:]
for sys.argv in json.loads(commands):
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise
    print(end="\\0", flush=True)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment that has the wheel, and borrows the libraries but not the checkout."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=CHECKOUT,
        check=True,
    )
    (wheel,) = folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv", "install"]
    subprocess.run([*pip, "--quiet", "--no-deps", "--no-index", "--no-compile", wheel], check=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return folder


def test_the_wheel_is_whole_and_the_readmes_commands_print_what_it_shows(installed, tmp_path):
    def run(program, *arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        # The new copy compiles its loops anew, and these few sentences need no optimised ones.
        environment["NUMBA_OPT"] = "0"
        command = [installed / "venv/bin" / program, *arguments]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "treeprune/py.typed" in zipfile.ZipFile(next(installed.glob("*.whl"))).namelist()
    assert run("python", "-c", "import treeprune; print(treeprune.__file__)").startswith(
        str(installed)
    )
    assert run("treeprune", "--version") == f"treeprune {__version__}\n"
    assert {command.split()[1] for command, _ in EXAMPLES} == {"compress", "headline", "train"}
    # Other tests start compress and train in a new process, so here headline goes first.
    examples = sorted(EXAMPLES, key=lambda example: example[0].split()[1] != "headline")
    commands = [shlex.split(command) for command, _ in examples]
    small = ["trainer.max_epochs=1", "embedding.epochs=1", "trainer.compiled=false"]
    commands = [command + small * (command[1] == "train") for command in commands]
    outputs = run("python", "-c", IN_TURN, installed / "venv/bin/treeprune", json.dumps(commands))
    *printed, rest = outputs.split("\0")
    assert not rest
    for command, output, (_, shown) in zip(commands, printed, examples, strict=True):
        assert "copy the input" in output if command[1] == "train" else output == shown


def test_the_readmes_python_prints_what_it_says(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    exec(code)
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((CHECKOUT / "CITATION.cff").read_text("utf-8"))["version"] == __version__
    assert f'\nversion = "{__version__}"\n' in (CHECKOUT / "pyproject.toml").read_text("utf-8")


def test_the_docs_link_only_to_what_exists():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
