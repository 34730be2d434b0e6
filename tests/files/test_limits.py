"""Past a limit comes a refusal before the rest is read. Below it, no reader fails in other ways."""

import gzip
import io
import tarfile
from contextlib import suppress
from itertools import chain, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune import InputError, parse_tree
from treeprune.corpora.articles import read_articles
from treeprune.corpora.rows import read_rows
from treeprune.evaluation.matching import Reference, match_outputs
from treeprune.files import limits
from treeprune.files.archives import corpus_files
from treeprune.files.inputs import read_inputs
from treeprune.files.records import parse_records
from treeprune.files.vectors import read_vectors
from treeprune.models.statistical.ngrams import read_arpa
from treeprune.trees.brackets import format_tree, parse_trees
from treeprune.trees.discourse import graft, merge_units, ungraft
from treeprune.trees.discourse_files import read_discourse


@pytest.fixture
def small_limits(monkeypatch):
    sizes = {"RECORD_CHARACTERS": 100, "HELD_CHARACTERS": 500, "UNPACKED_BYTES": 20_000}
    for name, size in (sizes | {"SENTENCE_TOKENS": 20, "TREE_DEPTH": 10}).items():
        monkeypatch.setattr(limits, name, size)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a\n" * 60, "a.txt: the text has more than the limit of 100 characters"),
        ("a.jsonl", b'{"text": "a"}\n' + b"a" * 600, "line 2: the line has more than"),
        ("a.csv", b'text,id\n"' + b"a\n" * 60, "line 2: the row has more than"),
        ("a.jsonl.gz", gzip.compress(b"\n" * 30_000, mtime=0), "the unpacked file has more than"),
    ],
    ids=["text", "line", "row", "packed"],
)
def test_too_large_a_file_is_refused(small_limits, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_inputs([tmp_path / name], lines=False, field="text"))


@pytest.mark.parametrize(
    ("parse", "first", "then", "message"),
    [
        (parse_records, "[", "{},", "the JSON array has more"),
        (parse_records, "{", ' "a": 1,', "the JSON has more"),
        (parse_trees, "(S", "(S", "10 levels"),
        (parse_trees, "(S", " (N a)", "20 words"),
    ],
)
def test_endless_input_is_refused(small_limits, parse, first, then, message):
    with pytest.raises(InputError, match=message):
        list(parse(chain([first], repeat(then)), "input"))


@pytest.mark.parametrize("command", ["compress", "parse"])
def test_too_long_a_sentence_is_named_after_the_earlier_ones(monkeypatch, treeprune, command):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 20)
    result = treeprune(command, "--lines", stdin="It rained.\nIt hailed.\n" + "a " * 21)
    assert (result.returncode, result.stdout.count("\n")) == (2, 2)
    assert "line 3: A sentence has more than the limit of 20 tokens" in result.stderr


def test_the_deepest_trees_need_no_recursion(tmp_path):
    depth = limits.TREE_DEPTH - 1
    assert parse_tree(format_tree(parse_tree("(S " * depth + "a" + ")" * depth))).words() == ["a"]
    segments = (
        f'<segment id="{n}" parent="{n - 1 or ""}" relname="x">a</segment>' for n in range(1, 3001)
    )
    (tmp_path / "deep.rs3").write_text(f"<rst>{''.join(segments)}</rst>")
    merged = merge_units(read_discourse(tmp_path / "deep.rs3"), range(3000))
    assert ungraft(graft(merged, [parse_tree("(N a)")] * 3000))[0] == merged


def test_an_archive_is_only_read_and_only_within_the_limit(small_limits, tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_DATA", str(data := tmp_path / "data"))
    data.mkdir()
    (tmp_path / "secret.ptb").write_text("secret")

    def pack(size):
        with tarfile.open(data / "gum.tar.xz", "w:xz") as archive:
            member, link = tarfile.TarInfo("../outside.ptb"), tarfile.TarInfo("link.ptb")
            member.size, link.type, link.linkname = size, tarfile.SYMTYPE, "../secret.ptb"
            archive.addfile(member, io.BytesIO(b"a" * size))
            archive.addfile(link)

    pack(3)
    assert [text for _, text in corpus_files("gum", r".*\.ptb")] == ["aaa"]
    assert {path.name for path in tmp_path.rglob("*")} == {"data", "gum.tar.xz", "secret.ptb"}
    pack(30_000)
    with pytest.raises(InputError, match="the unpacked archive has more"):
        list(corpus_files("gum", "none"))
    (data / "gum.tar.xz").write_bytes((data / "gum.tar.xz").read_bytes()[:60])
    with pytest.raises(InputError, match="cut off or damaged"):
        list(corpus_files("gum", "none"))


def _texts(path):
    return [record.text for record in read_inputs([path], lines=False, field="text")]


def _outputs(path):
    return [output.text for _, output in match_outputs(path, [Reference("1", "a b", "a")])]


ROWS = [
    '{|"id"|:|1|,|"text"|:|"a b"|,|"summaries"|:|[|"a"|]|,|"compression"|:|"a"|}|\n',
    '[|{|"text"|:|"a"|,|"extract"|:|[|"a"|]|}|,|\n|{|"text"|:|null|}|]',
    '{|\n| "text"|:|"a"|,|\n| "summary"|:|"a"|\n|}|\n',
]
TABLES = ['id|,|text|,|compression|\n|1|,|"|a b|"|,|["a"]|\n', "text|\t|summary|\r\n|a b|\t|a"]
DIS = "( Root|( Nucleus|(leaf 1)|(rel2par span)|(text _!|a|_!)|)|( Satellite|(text _!b_!)|)|)"
RS3 = (
    '<rst>|<segment| id="1"| parent="3"|>|a|</segment>|<segment id="2"| parent="1"| relname="x"|'
    '>|b|</segment>|<group| id="3"| type="multinuc"|/>|</rst>'
)
READERS = [
    *((read, "a.jsonl", ROWS) for read in (_texts, _outputs, read_rows, read_articles)),
    *((read, "a.csv", TABLES) for read in (_texts, _outputs, read_rows, read_articles)),
    (_texts, "a.tsv", TABLES),
    (lambda path: read_discourse(path).words(), "a.dis", [DIS]),
    (lambda path: read_discourse(path).words(), "a.rs3", [RS3]),
    (
        lambda path: read_arpa(path).probabilities,
        "a",
        ["\\1-grams:|\n|-1| |<unk>|\n|-1| |</s>| 0|\n|\\end\\"],
    ),
    (lambda path: [read_vectors(path, first=9, wanted=())], "a", ["2| |1|\n|a| |1|\n|b| |0.5"]),
]


@pytest.mark.parametrize(("read", "name", "samples"), READERS)
@given(st.data())
def test_a_damaged_file_gives_a_result_or_our_error(tmp_path_factory, read, name, samples, data):
    pieces = [piece.encode() for piece in data.draw(st.sampled_from(samples)).split("|")]
    strays = st.sampled_from([*pieces, b"", b"\r", b"\xff", b"\0", b"[]", b"1e999", b"'"])
    places = st.integers(0, len(pieces) - 1)
    for place, stray, width in data.draw(
        st.lists(st.tuples(places, strays, st.integers(0, 2)), max_size=3)
    ):
        pieces[place : place + width] = [stray]
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(b"".join(pieces))
    with suppress(InputError):
        assert None not in read(path)
