import pytest

from treeprune import InputError
from treeprune.files.writing import replacing, write_json, write_jsonl, write_text


def test_files_are_utf_8_and_their_folders_are_made(tmp_path):
    folder = tmp_path / "a" / "b"
    write_jsonl(folder / "rows.jsonl", [{"text": "é"}, {"n": 1}])
    write_json(folder / "one.json", ["é"])
    assert (folder / "rows.jsonl").read_bytes() == b'{"text": "\xc3\xa9"}\n{"n": 1}\n'
    assert (folder / "one.json").read_bytes() == b'[\n  "\xc3\xa9"\n]\n'


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    write_text(path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half of the n")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["folder", "file/below"])
def test_a_wrong_place_is_the_users_mistake(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=f"Cannot write .*{name}"):
        write_text(tmp_path / name, "text")
