import dataclasses
import gzip
import json

import pytest
import yaml

from treeprune import InputError
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import ClarkeLapata, CLSpoken, CLWritten, Custom, Demo
from treeprune.files.locations import packaged
from treeprune.files.writing import write_jsonl, write_text
from treeprune.registry import CORPORA

SPLITS = ["train", "validation", "test"]


def row(name, **fields):
    return {"id": name, "text": f"Big dog{name} ran", "summaries": [f"dog{name} ran"]} | fields


def three_rows():
    return [row(split, split=split) for split in SPLITS]


def flat_tree(text):
    return "(S " + " ".join(f"(NN {word})" for word in text.split()) + ")"


def write(path, rows, trees=None):
    write_jsonl(path, rows)
    write_text(path.with_suffix(".ptb"), "\n".join(trees or (flat_tree(r["text"]) for r in rows)))
    return path


def load(path, *, annotator=1, **options):
    return load_corpus(Custom(path=str(path), **options), annotator=annotator, parser="auto")


def ids(corpus):
    return [[example.id for example in getattr(corpus, split)] for split in SPLITS]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pairs.jsonl"


@pytest.mark.parametrize("name", list(CORPORA))
def test_each_corpus_has_a_config_with_its_fields_and_defaults(name):
    config = yaml.safe_load((packaged("conf") / "corpus" / f"{name}.yaml").read_text())
    defaults = {"name": name} | {f.name: f.default for f in dataclasses.fields(CORPORA[name])}
    # Documents are not aligned.
    assert config | ({"skip_unaligned": False} if "opening" in config else {}) == defaults


def test_the_demo_loads_and_its_splits_share_no_sentence():
    corpus = load_corpus(Demo(), annotator=1, parser="given")
    sentences = [tuple(e.source) for e in corpus.train + corpus.validation + corpus.test]
    assert (corpus.title, corpus.parser) == ("Demo", "given")
    assert len(set(sentences)) == len(sentences) >= 90


def test_rows_go_where_their_split_field_says(path):
    corpus = load(
        write(path, [row("a", split="Test"), row(0, split="dev"), row("c", split="train")])
    )
    assert (corpus.title, ids(corpus)) == ("pairs", [["c"], ["0"], ["a"]])
    assert corpus.train[0].keep == (False, True, True)


def test_a_folder_has_a_file_for_each_split(tmp_path):
    folder = tmp_path / "my corpus v1.2"
    for name in ("train", "dev", "test"):
        write(folder / f"{name}.jsonl", [row(name)])
    (folder / "test.jsonl.gz").write_bytes(gzip.compress((folder / "test.jsonl").read_bytes()))
    with pytest.raises(InputError, match=r"test\.jsonl and test\.jsonl\.gz"):
        load(folder)
    (folder / "test.jsonl").unlink()
    corpus = load(folder)
    assert (corpus.title, ids(corpus)) == ("my corpus v1.2", [["train"], ["dev"], ["test"]])
    (folder / "dev.jsonl").unlink()
    with pytest.raises(InputError, match=r"has no validation\.jsonl"):
        load(folder)


def test_one_file_is_split_by_document_whatever_its_order(path):
    rows = [row(f"story{story}.{line}") for story in range(20) for line in range(3)]
    splits = ids(load(write(path, rows)))
    assert [len(split) for split in splits] == [48, 6, 6]
    assert [len({name.split(".")[0] for name in split}) for split in splits] == [16, 2, 2]
    assert [split[::-1] for split in ids(load(write(path, rows[::-1])))] == splits


def test_without_documents_equal_sentences_stay_together(path):
    corpus = load(write(path, [row(n % 10, id=None) for n in range(20)]))
    assert [len(split) for split in ids(corpus)] == [16, 2, 2]
    assert corpus.test[0].source == corpus.test[1].source


def test_tree_words_are_spelt_as_in_the_text(path):
    text = "“ cafe\u0301 ( 1/2 -RRB- ”"
    rows = [row(split, split=split, text=text, summaries="café") for split in SPLITS]
    corpus = load(write(path, rows, [flat_tree("`` café -LRB- 1\\/2 -RRB- ''")] * 3))
    assert corpus.test[0].source == text.split()


def test_the_checksum_follows_references_and_not_trees(path):
    rows = three_rows()
    first = load(write(path, rows)).checksum
    assert load(write(path, rows, [f"(X {flat_tree(r['text'])})" for r in rows])).checksum == first
    rows[0]["summaries"] = ["ran"]
    assert load(write(path, rows)).checksum != first


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"summaries": ["Big rose"]}, '"rose" is in the compression but not in its source'),
        ({"summaries": ["ran Big"]}, '"Big" is repeated or out of order'),
        ({"summaries": [" "]}, "the compression is empty"),
        ({"summaries": [1]}, '"summaries" must be a list'),
        ({"text": ""}, '"text" must be a string'),
        ({"id": "train"}, 'the id "train" is already used at .*line 1'),
        ({"split": None}, '"split" is missing'),
        ({"split": "tset"}, "\"split\" is 'tset'"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(path, fields, message):
    rows = three_rows()
    rows[1] |= fields
    with pytest.raises(InputError, match=rf"pairs\.jsonl, line 2: {message}"):
        load(write(path, rows))


@pytest.mark.parametrize(
    ("middle", "message"),
    [
        (["(ROOT (S (NN Big)"], r"pairs\.ptb, line 2: the tree is not closed"),
        (
            ["", flat_tree("Big cat ran")],
            r'pairs\.ptb, line 3: .*pairs\.jsonl, line 2: word 2 is "cat" in the tree',
        ),
        ([flat_tree("Big dogvalidation")], r"pairs\.ptb, line 2: .*word 3 is missing in the tree"),
    ],
)
def test_a_bad_tree_is_named_by_file_and_line(path, middle, message):
    trees = [flat_tree("Big dogtrain ran"), *middle, flat_tree("Big dogtest ran")]
    with pytest.raises(InputError, match=message):
        load(write(path, three_rows(), trees))


def test_there_is_one_tree_for_each_row(path):
    trees = [flat_tree(r["text"]) for r in three_rows()]
    with pytest.raises(InputError, match=r"pairs\.jsonl, line 3: this row has no tree"):
        load(write(path, three_rows(), trees[:2]))
    with pytest.raises(InputError, match=r"pairs\.ptb, line 4: this tree has no row"):
        load(write(path, three_rows(), trees * 2))
    path.with_suffix(".ptb").unlink()
    with pytest.raises(InputError, match=r"has no trees\. Put .*pairs\.ptb.*parser=packaged"):
        load_corpus(Custom(path=str(path)), annotator=1, parser="given")


def test_an_empty_split_is_named_by_file_and_line(path):
    with pytest.raises(InputError, match=r"pairs\.jsonl, line 2: .*the test split is empty"):
        load(write(path, three_rows()[:2]))
    with pytest.raises(InputError, match=r"pairs\.jsonl, line 1: the file is empty"):
        load(write(path, []))


def test_skipped_rows_leave_the_others_with_their_own_trees(path):
    rows = [row("bad", split="train", summaries=["cat"]), *three_rows()]
    corpus = load(write(path, rows), skip_unaligned=True)
    assert [example.source for example in corpus.train] == [["Big", "dogtrain", "ran"]]


def test_spoken_annotators_are_numbered_as_in_the_paper(tmp_path, monkeypatch):
    documents = json.loads((packaged("data") / "splits.json").read_text())["clspoken"]
    names = [f"{documents[split][0]}.12" for split in SPLITS]
    rows = [row(name, text="a b c", summaries=["a", "b", "c"]) for name in names]
    path = write(tmp_path / "clarke-lapata" / "broadcast.jsonl", rows)
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    for annotator, word in [(1, "c"), (2, "a"), (3, "b")]:
        corpus = load_corpus(CLSpoken(), annotator=annotator, parser="auto")
        assert (corpus.title, corpus.test[0].reference) == (f"CLSpoken{annotator}", [word])
        assert ids(corpus) == [[name] for name in names]
    write(path, [*rows, row("stranger.0")])
    with pytest.raises(InputError, match=r"line 4: .* is from no document"):
        load_corpus(CLSpoken(), annotator=1, parser="auto")


def test_a_pool_has_every_annotators_compression_in_its_usual_split(tmp_path, monkeypatch):
    documents = json.loads((packaged("data") / "splits.json").read_text())
    for corpus, name, summaries in [("clwritten", "bnc", ["d"]), ("clspoken", "broadcast", "abc")]:
        names = [f"{documents[corpus][split][0]}.1" for split in SPLITS]
        rows = [
            row(name, text=f"a b c d {split}", summaries=list(summaries))
            for name, split in zip(names, SPLITS, strict=True)
        ]
        write(tmp_path / "clarke-lapata" / f"{name}.jsonl", rows)
    monkeypatch.setenv("TREEPRUNE_DATA", str(tmp_path))
    pool = load_corpus(ClarkeLapata(), annotator=1, parser="auto")
    assert pool.title == "Clarke-Lapata"
    for split in SPLITS:
        examples = getattr(pool, split)
        assert [example.reference for example in examples] == [["d"], ["c"], ["a"], ["b"]]
        assert {example.source[-1] for example in examples} == {split}
        assert len({example.id for example in examples}) == 4


def test_impossible_choices_are_refused(path):
    for source, annotator in [(Demo(), 0), (Demo(), 2), (ClarkeLapata(), 2)]:
        with pytest.raises(InputError, match=f"no annotator {annotator}"):
            load_corpus(source, annotator=annotator, parser="auto")
    for source, annotator in [(CLWritten(), 2), (CLSpoken(), 4)]:
        with pytest.raises(InputError, match=f"no annotator {annotator}"):
            source.summary_index(annotator)
    with pytest.raises(InputError, match="line 1: there is no compression by annotator 2"):
        load(write(path, three_rows()), annotator=2)
    with pytest.raises(InputError, match=r"corpus\.path="):
        Custom()
