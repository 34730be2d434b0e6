import json

import pytest

from treeprune import InputError
from treeprune.files.records import parse_records, read_json, read_records

ROWS = [{"text": "café [1]"}, {"text": "two\u2028lines"}]
FIRST, SECOND = (json.dumps(row, ensure_ascii=False) for row in ROWS)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{FIRST}\n{SECOND}", [1, 2]),
        (f"\n{FIRST}\r\n  \r\n{SECOND}\n\n", [2, 4]),
        (f"\ufeff{FIRST}\n\ufeff{SECOND}\n", [1, 2]),
        (json.dumps(ROWS), [1, 1]),
        ("\n" + json.dumps(ROWS, indent=2) + "\n", [3, 6]),
        ("\n\n".join(json.dumps(row, indent=2) for row in ROWS), [1, 5]),
    ],
)
def test_each_layout_gives_the_rows_and_their_lines(tmp_path, text, lines):
    path = tmp_path / "rows.jsonl"
    path.write_bytes(text.encode())
    records = list(read_records(path))
    assert [record.fields for record in records] == ROWS
    assert [record.place for record in records] == [f"{path}, line {line}" for line in lines]


@pytest.mark.parametrize("lines", [[], [""], ["[", "]"]])
def test_no_rows(lines):
    assert list(parse_records(lines, "rows")) == []


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([FIRST, "", '{"text": "cut'], "line 3: not valid JSON"),
        ([FIRST, '"a string"'], "line 2: a row must be a JSON object"),
        ([FIRST + SECOND], "line 1: .* follows a complete JSON value"),
        (["[", FIRST + ",", SECOND], "line 3: not valid JSON"),
        ([f"[{FIRST}]", f"[{SECOND}]"], "line 1: not valid JSON"),
        (["[" * 200_000], "line 1: the JSON is nested too deeply"),
        ([FIRST, '{"text": "\\ud83d"}'], "line 2: .*half of a character"),
    ],
)
def test_a_bad_row_is_named_by_its_line(lines, message):
    with pytest.raises(InputError, match=f"^rows, {message}"):
        list(parse_records(lines, "rows"))


def test_read_json(tmp_path):
    path = tmp_path / "config.json"
    path.write_text('{"a": ["\\ud83d\\ude00"]}\n', encoding="utf-16")
    assert read_json(path) == {"a": ["😀"]}
    path.write_text('{\n"a": oops}')
    with pytest.raises(InputError, match=r"config\.json, line 2"):
        read_json(path)
