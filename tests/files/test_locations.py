import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from treeprune import InputError
from treeprune.files.locations import cached, data_folder, fingerprint, packaged


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_packaged_files_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (packaged("data") / "splits.json").is_file()
    assert (packaged("conf") / "corpus" / "demo.yaml").is_file()


def test_an_empty_variable_names_no_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_DATA", "")
    assert data_folder() is None
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    assert data_folder() == tmp_path


def test_a_fingerprint_ignores_the_order_of_keys():
    assert fingerprint({"b": 2, "a": 1}) == hashlib.sha256(b'{"a": 1, "b": 2}').hexdigest()


def test_jobs_that_ask_together_make_a_file_once(cache):
    made = []

    def ask(_):
        return cached("a/b.txt", lambda path: made.append(path.write_text("made")))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(ask, range(4))) == {cache / "a" / "b.txt"}
    assert len(made) == 1


def test_a_failed_attempt_is_not_kept():
    def fail(path):
        path.write_text("half")
        raise RuntimeError

    with pytest.raises(RuntimeError):
        cached("b.txt", fail)
    assert cached("b.txt", lambda path: path.write_text("whole")).read_text() == "whole"


def test_an_unusable_cache_names_the_variable(cache):
    cache.touch()
    with pytest.raises(InputError, match="TREEPRUNE_CACHE"):
        cached("a/b.txt", lambda path: path.touch())
