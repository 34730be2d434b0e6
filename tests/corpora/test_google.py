import gzip
import json
import lzma

import pytest

from treeprune import InputError
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.mixing import mix
from treeprune.corpora.sources import Google
from treeprune.files.records import parse_records


def write_upstream(path, numbers):
    objects = (
        {
            "graph": {"sentence": f"Today, prices rose {n}%."},
            "compression": {"text": "Prices rose."},
        }
        for n in numbers
    )
    path.write_bytes(
        gzip.compress("".join(json.dumps(o, indent=2) + "\n\n" for o in objects).encode())
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    (tmp_path / "google").mkdir()
    return tmp_path / "google"


@pytest.fixture
def copies(folder):
    for name in ("train-small", "validation", "test"):
        row = {"id": name, "text": f"The big {name} ran.", "summaries": [f"The {name} ran."]}
        (folder / f"{name}.jsonl").write_text(json.dumps(row))
    rows = [{"tokens": ["a", "a", "##", f"w{n}"], "keep": [0, 1, 0, 0]} for n in range(8)]
    lines = "\n".join(map(json.dumps, rows))
    (folder / "train-lossy.jsonl.xz").write_bytes(lzma.compress(lines.encode()))
    return folder


def load(**options):
    return load_corpus(Google(**options), annotator=1, parser="none")


def test_the_upstream_files_give_the_customary_splits_and_no_leak(folder):
    write_upstream(folder / "comp-data.eval.json.gz", range(10_000))
    for file in range(1, 11):
        write_upstream(folder / f"sent-comp.train{file:02}.json.gz", [file * 20_000, 1, file, 1])
    corpus = load(small=False, large=0.5)
    assert [row.id for row in corpus.test] == [f"eval.{n}" for n in range(1000)]
    assert [row.id for row in corpus.validation] == [f"eval.{n}" for n in range(9000, 10_000)]
    assert corpus.test[0].reference == ["prices", "rose", "."]
    assert len(corpus.train) == 20
    assert [row.source[4] for row in mix(corpus, []).train] == [
        f"{n * 20_000}" for n in range(1, 11)
    ]


def test_the_copies_keep_their_own_labels(copies):
    assert [row.id for row in load().train] == ["train-small"]
    corpus = load(small=False, large=0.25)
    assert [row.source for row in corpus.train] == [["a", "a", "12", "w0"], ["a", "a", "12", "w4"]]
    assert corpus.train[0].keep == (False, True, False, False)
    assert corpus.parser == "none"
    rest = load(small=False, large=0.25, rest=True).train
    assert sorted(row.source[-1] for row in corpus.train + rest) == [f"w{n}" for n in range(8)]


def test_faults_are_named(copies):
    (copies / "train-lossy.jsonl.xz").write_bytes(lzma.compress(b'{"tokens": ["a"], "keep": []}'))
    with pytest.raises(InputError, match="line 1: a row needs"):
        load(large=1.0)
    (copies / "comp-data.eval.json.gz").write_bytes(gzip.compress(b'\n{\n  "graph": {}\n}\n'))
    with pytest.raises(InputError, match=r"line 2: graph\.sentence is missing"):
        load()


def test_indented_objects_are_streamed():
    def lines():
        yield from ["{", '  "a": {', '    "b": 1', "  }", "}", "", "{", '  "a": 2', "}"]
        raise AssertionError("read too far")

    records = parse_records(lines(), "file")
    found = [next(records), next(records)]
    assert [(r.fields, r.place) for r in found] == [
        ({"a": {"b": 1}}, "file, line 1"),
        ({"a": 2}, "file, line 7"),
    ]


def test_objects_without_indentation_are_read_too():
    lines = ["{", '"a": {', '"b": 1', "}", "}", "{", '"a": 2', "}"]
    assert [record.fields for record in parse_records(lines, "file")] == [{"a": {"b": 1}}, {"a": 2}]
