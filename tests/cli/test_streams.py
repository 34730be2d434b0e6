import json
import signal
import subprocess
import sys
from functools import partial

import pytest

COMMAND = [sys.executable, "-m", "treeprune"]
PROSE = "The café’s owner, who said “no” twice, sold it on 5 May. Prices rose sharply afterwards."


def test_a_folder_stands_for_its_texts_and_rows_name_their_file(treeprune, tmp_path):
    for name in ("b.txt", "2024/a.md", ".hidden/c.txt", "photo.png"):
        (path := tmp_path / "my articles" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("It rained.")
    result = treeprune("compress", "my articles", "--format", "jsonl")
    files = [json.loads(line)["file"] for line in result.stdout.splitlines()]
    assert files == ["my articles/2024/a.md", "my articles/b.txt"]
    assert "photo.png" in result.stderr
    assert treeprune("compress", "my articles", "--output", "my articles/b.txt").returncode == 2


def test_prose_as_people_type_it_keeps_the_same_words(treeprune, tmp_path):
    variants = [
        PROSE,
        PROSE.replace("who ", "who\n").replace("on ", "on\r\n"),
        PROSE.replace("5 ", "5\N{NO-BREAK SPACE}"),
        PROSE.translate(str.maketrans("“”’", '""\'')),
        PROSE.replace("é", "e\N{COMBINING ACUTE ACCENT}"),
    ]
    for number, text in enumerate(variants):
        (tmp_path / f"{number}.txt").write_text(text, "utf-8", newline="")
    rows = treeprune("compress", ".", "--format", "jsonl").stdout.removesuffix("\n").split("\n")
    choices = [tuple(token["keep"] for token in json.loads(row)["tokens"]) for row in rows]
    assert choices == choices[:1] * len(variants)


def test_output_never_replaces_the_file_behind_standard_input(tmp_path):
    (path := tmp_path / "a.txt").write_text(PROSE, "utf-8")
    with path.open() as file:
        result = subprocess.run([*COMMAND, "compress", "--output", path], stdin=file, check=False)
    assert (result.returncode, path.read_text("utf-8")) == (2, PROSE)


@pytest.mark.parametrize("ending", ["interrupt", "closed pipe"])
def test_an_early_end_is_quiet_and_leaves_no_half_file(tmp_path, ending):
    row = json.dumps({"text": "It rained hard.", "summaries": ["It rained."]}) + "\n"
    (tmp_path / "first.jsonl").write_text(row)
    arguments = [*COMMAND, "data", "mine", "first.jsonl", "/dev/stdin"]
    arguments += ["--output", "out.jsonl"] * (ending == "interrupt")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background jobs ignore Ctrl-C, and so would this child of theirs.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, cwd=tmp_path, text=True, preexec_fn=heed, **pipes) as process:
        if ending == "interrupt":
            while not list(tmp_path.glob(".out*")) and process.poll() is None:
                pass
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.readline()
            process.stdout.close()
            process.stdin.write(row)
            process.stdin.close()
        assert process.stderr.read().strip() == ""
    assert process.returncode == (130 if ending == "interrupt" else 1)
    assert [path.name for path in tmp_path.iterdir()] == ["first.jsonl"]
