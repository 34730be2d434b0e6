"""The one place that opens, unpacks and decodes a text file."""

import codecs
import gzip
import io
import logging
import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from treeprune.errors import InputError, place
from treeprune.files import limits

log = logging.getLogger(__name__)

_HEAD_BYTES = 6
_SPLIT_IT = "Split it, or give its parts a line each, with --lines or as JSON Lines."
_GZIP, _XZ = b"\x1f\x8b", b"\xfd7zXZ\x00"
_NOT_TEXT = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"%PDF-", b"PK\x03\x04")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a]")
# Decoding with "surrogateescape" turns each byte that is not UTF-8 into one of these.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_DECODED_CHARACTER = re.compile("[^\x00-\x7f\udc80-\udcff]")


def unpacked_name(path: Path) -> Path:
    """Remove a final .gz or .xz from a path, so that NAME.csv.gz becomes NAME.csv."""
    return path.with_suffix("") if path.suffix.lower() in (".gz", ".xz") else path


def read_lines(path: Path) -> Iterator[str]:
    """Stream a file's lines, without their ends. Only LF, CRLF and CR end a line."""
    with _open(path) as stream:
        yield from decode_lines(stream, str(path))


def read_text(path: Path) -> str:
    """Read a whole file. Every line end becomes LF."""
    with _open(path) as stream:
        return decode_text(stream, str(path))


def decode_lines(stream: BinaryIO, name: str) -> Iterator[str]:
    """Do what `read_lines` does for an open stream, which need not be seekable."""
    return (line.removesuffix("\n") for line in _lines_with_ends(stream, name))


def decode_text(stream: BinaryIO, name: str) -> str:
    """Do what `read_text` does for an open stream."""
    return joined(_lines_with_ends(stream, name), name, "the file", between="")


def joined(
    lines: Iterable[str], where: str, what: str, *, between: str = "\n", most: int | None = None
) -> str:
    """Return `between.join(lines)`, but fail as soon as the text is longer than `most`."""
    most, text, size = most or limits.HELD_CHARACTERS, io.BytesIO(), 0
    for number, line in enumerate(lines):
        line = between + line if number else line
        if (size := size + len(line)) > most:
            raise limits.too_large(where, what, most, "characters", _SPLIT_IT)
        text.write(line.encode(errors="surrogatepass"))
    return text.getvalue().decode(errors="surrogatepass")


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. Check the path.") from error
    except OSError as error:
        if isinstance(error, IsADirectoryError):
            raise InputError(f"{path} is a folder. Name a file in it.") from error
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


class _Rewound(io.RawIOBase):
    """This stream lets its first bytes be inspected and then read again, as a pipe cannot seek."""

    def __init__(self, stream: Any, unpacked_from: str | None = None) -> None:
        self._unpacked_from, self._count = unpacked_from, 0
        self.head: bytes = stream.read(_HEAD_BYTES)
        self._unread = self.head
        # read1 hands over what has arrived, so lines from a slow pipe are not held back.
        self._read = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread or self._read(len(buffer))
        data, self._unread = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        self._count += len(data)
        if self._unpacked_from and self._count > (most := limits.UNPACKED_BYTES):
            advice = "Unpack it yourself."
            raise limits.too_large(self._unpacked_from, "the unpacked file", most, "bytes", advice)
        return len(data)


def _unpacked(stream: BinaryIO, name: str) -> _Rewound:
    raw = _Rewound(stream)
    if raw.head.startswith(_GZIP):
        return _Rewound(gzip.open(io.BufferedReader(raw)), name)
    if raw.head.startswith(_XZ):
        return _Rewound(lzma.open(io.BufferedReader(raw)), name)
    return raw


def _marked_encoding(head: bytes) -> str | None:
    """Detect the encoding from a byte order mark, or from the zero bytes of UTF-16."""
    if head.startswith(codecs.BOM_UTF8):
        return "utf-8-sig"
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = head[0::2], head[1::2]
    if 0 in odd and 0 not in even:
        return "utf-16-le"
    if 0 in even and 0 not in odd:
        return "utf-16-be"
    return None


def _lines_with_ends(stream: BinaryIO, name: str) -> Iterator[str]:
    try:
        raw = _unpacked(stream, name)
        if raw.head.startswith(_NOT_TEXT):
            raise _not_text(name)
        encoding = _marked_encoding(raw.head) or "utf-8"
        is_utf_8 = encoding.startswith("utf-8")
        errors = "surrogateescape" if is_utf_8 else "strict"
        text = io.TextIOWrapper(io.BufferedReader(raw), encoding=encoding, errors=errors)
        lines = _bounded_lines(text, name)
        yield from _utf_8_or_windows(lines, name) if is_utf_8 else lines
    except UnicodeError as error:
        raise InputError(f"{name} is not text, or is cut off. Save it as UTF-8.") from error
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{name}: the archive is cut off or damaged. Get it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error


def _bounded_lines(text: io.TextIOWrapper, name: str) -> Iterator[str]:
    most = limits.HELD_CHARACTERS
    for number, line in enumerate(iter(lambda: text.readline(most + 1), ""), start=1):
        if "\0" in line:
            raise _not_text(name)
        if len(line) > most:
            raise limits.too_large(place(name, number), "the line", most, "characters", _SPLIT_IT)
        yield line


def _utf_8_or_windows(lines: Iterator[str], name: str) -> Iterator[str]:
    """Let the first line that is not ASCII settle the encoding, however late it comes."""
    is_windows: bool | None = None
    for number, line in enumerate(lines, start=1):
        if line.isascii():
            yield line
            continue
        has_strays = _STRAY_BYTE.search(line) is not None
        if has_strays and _CONTROL.search(line):
            raise _not_text(name)
        if is_windows is None:
            is_windows = has_strays and not _DECODED_CHARACTER.search(line)
            if is_windows:
                log.warning("%s: not UTF-8, so read as Windows-1252.", place(name, number))
        if has_strays != is_windows:
            raise InputError(
                f"{place(name, number)}: UTF-8 is mixed with another encoding. "
                "Save the file as UTF-8."
            )
        yield line.encode(errors="surrogateescape").decode("cp1252") if is_windows else line


def _not_text(name: str) -> InputError:
    return InputError(f"{name} is not text. Save or export it as plain text, in UTF-8.")
