import gzip
import io
import lzma
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treeprune import InputError
from treeprune.files.text import decode_lines, read_lines, read_text

TEXT = "Rain fell.\n\nThe café charges £2 for “tea”.\n"
LINES = ["Rain fell.", "", "The café charges £2 for “tea”."]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def lines_of(content):
    return list(decode_lines(io.BytesIO(content), "in.txt"))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_way_of_saving_reads_the_same(tmp_path, encoding, ending, pack):
    path = tmp_path / "no suffix"
    path.write_bytes(pack(TEXT.replace("\n", ending).encode(encoding)))
    assert list(read_lines(path)) == LINES
    assert read_text(path) == TEXT


def test_only_line_ends_split_lines():
    assert lines_of("a\u2028b\x0cc\x85d\ne".encode()) == ["a\u2028b\x0cc\x85d", "e"]
    assert lines_of(b"") == []


def test_windows_text_is_noticed_however_late_its_first_accent_comes():
    assert lines_of(b"plain\n" * 50_000 + b"caf\xe9")[-1] == "café"


def test_a_pipe_gives_a_line_before_it_is_closed():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream:
        os.write(writing, b"The first line\n")
        lines = decode_lines(stream, "standard input")
        assert next(lines) == "The first line"
        os.close(writing)
        assert list(lines) == []
        assert not stream.closed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
        (b"%PDF-1.7\nplain so far", "is not text"),
        (b"SQLite format 3\0", "is not text"),
        (TEXT.encode("utf-16")[:-1], "cut off"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "archive is cut off"),
        (lzma.compress(TEXT.encode())[:-20], "archive is cut off"),
        (b"caf\xc3\xa9\ncaf\xe9\n", "line 2: UTF-8 is mixed"),
        (b"caf\xe9\n\ncaf\xc3\xa9\n", "line 3: UTF-8 is mixed"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_refused(content, message):
    with pytest.raises(InputError, match=rf"^in\.txt.*{message}"):
        lines_of(content)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt: no such file"):
        read_text(tmp_path / "gone.txt")
    with pytest.raises(InputError, match="is a folder"):
        read_text(tmp_path)


@given(st.sampled_from([b"", b"\x1f\x8b", b"\xfd7zXZ\0", b"\xff\xfe"]), st.binary())
def test_any_bytes_give_real_text_or_our_error(head, rest):
    try:
        text = "".join(lines_of(head + rest))
    except InputError:
        return
    assert text.encode().decode() == text
