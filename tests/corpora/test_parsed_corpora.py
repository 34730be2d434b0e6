import pytest

from treeprune import InputError
from treeprune.corpora.loading import load_corpus
from treeprune.corpora.sources import Custom, Demo
from treeprune.files.writing import write_text

ANIMALS = ["dog", "cat", "horse"]


@pytest.fixture
def source(tmp_path):
    rows = "".join(f"The old {animal} slept.\tThe {animal} slept.\n" for animal in ANIMALS)
    write_text(tmp_path / "pairs.tsv", rows)
    return Custom(path=str(tmp_path / "pairs.tsv"))


def test_rows_without_trees_are_parsed(source):
    corpus = load_corpus(source, annotator=1, parser="auto")
    examples = corpus.train + corpus.validation + corpus.test
    assert corpus.parser == "packaged"
    assert sorted(e.reference for e in examples) == [
        ["The", animal, "slept", "."] for animal in sorted(ANIMALS)
    ]
    assert all({"NP", "VP"} <= set(example.tree.tags()) for example in examples)


def test_the_packaged_parser_replaces_given_trees_and_nothing_else(source, tmp_path):
    trees = "".join(f"(Q (Q The) (Q old) (Q {animal}) (Q slept) (Q .))\n" for animal in ANIMALS)
    write_text(tmp_path / "pairs.ptb", trees)
    given, parsed = (load_corpus(source, annotator=1, parser=name) for name in ("auto", "packaged"))
    assert (given.parser, parsed.parser) == ("given", "packaged")
    assert given.checksum == parsed.checksum
    assert "Q" in set(given.test[0].tree.tags()) - set(parsed.test[0].tree.tags())


@pytest.mark.parametrize(("name", "message"), [("givn", 'mean "given"'), ("pakaged", "packaged")])
def test_a_misspelt_parser_gets_the_right_name(name, message):
    with pytest.raises(InputError, match=message):
        load_corpus(Demo(), annotator=1, parser=name)
