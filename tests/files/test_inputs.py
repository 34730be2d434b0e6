import csv
import io
import lzma
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune import InputError
from treeprune.files.inputs import read_inputs

INPUTS = Path(__file__).parents[1] / "inputs"
SENTENCES = [
    "The café on the corner, which opened in May, now sells bread for £2.",
    "Heavy rain closed two roads; both reopened early on Sunday morning.",
    "The mayor called the plan “a very good start” at a meeting on Monday.",
]


def read(*paths, lines=False, field="text"):
    return list(read_inputs(paths, lines=lines, field=field))


def texts(*paths, **options):
    return [record.text for record in read(*paths, **options)]


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("path", sorted((INPUTS / "records").iterdir()), ids=lambda p: p.name)
def test_every_way_of_saving_gives_the_same_rows(path):
    records = read(path)
    assert [record.text for record in records] == SENTENCES
    assert [list(map(str, r.fields.values())) for r in records] == [["0"], ["1"], ["2"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cut-off-on-line-3.jsonl", r"cut-off-on-line-3\.jsonl, line 3"),
        ("no-text-column.csv", '"id", "title", "body".*--field'),
        ("a-picture.txt", "is not text"),
    ],
)
def test_what_cannot_be_read_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        read(INPUTS / "refused" / name)


def test_a_text_file_is_one_record_or_one_for_each_line(file):
    path = file("a.txt", "One.\r\n\r\nTwo. \r\n\r\n")
    assert texts(path) == ["One.\n\nTwo. \n"]
    assert texts(path, lines=True) == ["One.", "", "Two. ", ""]
    assert read(path, lines=True)[2].place == f"{path}, line 3"


def test_no_path_or_a_dash_is_standard_input(file, monkeypatch):
    for paths, expected in [([], ["é"]), ([file("a.txt", "a"), Path("-")], ["a", "é"])]:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("é\n".encode())))
        assert texts(*paths) == expected


def test_rows_arrive_before_a_later_fault_is_met(file):
    records = read_inputs([file("a.csv", 'id,text\n1,a\n2,"cut')], lines=False, field="text")
    assert next(records).text == "a"
    with pytest.raises(InputError, match="line 3: a quoted cell is not closed"):
        next(records)


def test_another_field_is_read_and_the_rest_are_carried(file):
    path = file("A.CSV.xz", lzma.compress(b',Main Body,note,note,\n0,"a\nb",x,y,\n1,c\n'))
    first, second = read(path, field="main_body")
    assert (first.text, first.fields) == ("a\nb", {"column 1": "0", "note": "x", "note 4": "y"})
    assert (second.text, second.place) == ("c", f"{path}, line 4")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'text\nOne, two; three\n\n"a, ""b"""\n', ["One, two; three", 'a, "b"']),
        ("a.csv", 'text\n"Go," he said.\n', ['"Go," he said.']),
        ("a.csv", 'id, text\n1, "a, b"\n', ["a, b"]),
        ("a.csv", "sep=;\nid;text\n1;a, b, c\n", ["a, b, c"]),
        ("a.csv", "id\ttext\n1\ta, b\n", ["a, b"]),
        ("a.csv", "Text\n\nid,text\n1,a\nid,text\n2,text\n", ["a", "text"]),
        ("a.csv", "Saved,today\n\nid,text\n1,a\n", ["a"]),
        ("a.csv", "", []),
        ("a.csv", "```csv\nid,text\n1,a\n```\n", ["a"]),
        ("a.json", '```json\n[{"text": "a"}]\n```\n', ["a"]),
        ("a.tsv", 'id\ttext\n1\t"Go," he said.\n2\t5" nails\n', ['"Go," he said.', '5" nails']),
        ("a.tsv", 'id\ttext\n1\t"We came.\n2\tWe saw."\n', ['"We came.', 'We saw."']),
        ("a.tsv", 'id\ttext\n1\t"Open\n2\tb\n3\tc\n', ['"Open', "b", "c"]),
        ("a.tsv", 'id\ttext\n1\t"two\nlines"\n', ["two\nlines"]),
        ("a.jsonl", '{"Text": "a"}\n{"text": null}\n', ["a", ""]),
    ],
)
def test_tables_as_people_type_them(file, name, content, expected):
    assert texts(file(name, content)) == expected


def test_a_cell_may_be_very_long(file):
    assert texts(file("a.csv", f"id,text\n1,{'word ' * 99_999}\n")) == ["word " * 99_999]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a, b\n", "line 2: the row has 3 cells"),
        ("a.csv", "id,kind,body\n1,text,a\n2,text,b\n", 'line 1: there is no "text" column'),
        ("a.csv", "text,text\na,b\n", 'two columns are named "text"'),
        ("a.jsonl", '{"body": "a"}', 'line 1: the row has no "text"; it has "body".*--field'),
        ("a.jsonl", '{"text": ["a"]}', 'line 1: "text" must be a string'),
    ],
)
def test_an_ambiguous_file_is_refused(file, name, content, message):
    with pytest.raises(InputError, match=message):
        read(file(name, content))


@given(st.lists(st.text('ab ,;"\n', max_size=8), max_size=5), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *enumerate(cells)])
    assert texts(path) == cells
