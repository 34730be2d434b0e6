import pytest
from typer.testing import CliRunner

from treeprune import InputError
from treeprune.cli import data
from treeprune.files.writing import write_jsonl, write_text
from treeprune.registry import CORPORA


def run(*arguments):
    """The command's lines, with single spaces between columns."""
    result = CliRunner().invoke(data.app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_the_list_follows_the_files(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    monkeypatch.setenv("TREEPRUNE_CACHE", str(tmp_path / "cache"))
    for status, name in [("not downloaded", "bnc.jsonl"), ("ready", "x")]:
        assert any(line.startswith(f"clwritten {status}") for line in run("list"))
        write_text(tmp_path / "clarke-lapata" / name, "")
    assert run() == run("list")


def test_download_prints_the_files_that_are_already_here(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    path = tmp_path / "clarke-lapata" / "bnc.jsonl"
    write_text(path, "")
    assert run("download", "clwritten") == [str(path)]


def test_describe_needs_no_trees(tmp_path):
    rows = [("train", "a b c d", "a"), ("train", "a b", "a b"), ("dev", "a b", "b")]
    rows += [("test", "a b c", "a c"), ("test", "a", "z")]
    path = tmp_path / "mine.jsonl"
    write_jsonl(path, [{"split": s, "text": text, "summaries": [kept]} for s, text, kept in rows])
    lines = run("describe", path, "--skip-unaligned")
    assert lines[-3:] == ["train 2 3.0 62.50", "validation 1 2.0 50.00", "test 1 3.0 66.67"]
    assert f"trees: none in {tmp_path / 'mine.ptb'}, so training parses the rows" in lines


def test_describe_has_options_for_the_keys_of_a_custom_corpus(tmp_path):
    write_text(tmp_path / "long.txt", "a b\nc d\ne f\n")
    write_text(tmp_path / "short.txt", "a\nc\ne\n")
    with pytest.raises(InputError, match="--summary-path"):
        run("describe", tmp_path / "long.txt")
    lines = run("describe", tmp_path / "long.txt", "--summary-path", tmp_path / "short.txt")
    assert lines[-1] == "test 1 2.0 50.00"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "dmeo"], 'Did you mean "demo"'),
        (["describe", "gone.jsonl"], "no such file"),
        (["describe", "custom"], "treeprune data describe FILE_OR_FOLDER"),
        (["describe", "demo", "--annotator", "2"], "no annotator 2"),
        (["download", "demo"], "needs no download"),
    ],
)
def test_mistakes_say_what_to_do(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)


@pytest.mark.parametrize(
    ("row", "is_hinted"),
    [
        ({"article": "a b", "title": "a"}, True),
        ({"text": "a b", "summaries": ["z"]}, True),
        ({"text": "a b", "summaries": ["a"], "split": "Unaligned"}, False),
    ],
)
def test_describe_suggests_documents_only_if_the_rows_are_not_pairs(tmp_path, row, is_hinted):
    write_jsonl(tmp_path / "rows.jsonl", [row])
    with pytest.raises(InputError) as caught:
        run("describe", tmp_path / "rows.jsonl")
    assert ("--documents" in str(caught.value)) == is_hinted
    assert "corpus." not in str(caught.value)


def test_a_plugins_corpus_is_listed_and_described(monkeypatch):
    class Tiny(CORPORA["demo"]):
        about = "A plugin's corpus"

    monkeypatch.setitem(CORPORA._components, "tiny", Tiny)
    assert "tiny local A plugin's corpus" in run("list")
    assert run("describe", "tiny") == ["Tiny", *run("describe", "demo")[1:]]
