"""Read JSON files, and rows that carry their file name and line number."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from treeprune.errors import InputError, place
from treeprune.files.text import joined, read_lines, read_text

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[\s\ufeff]*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_BETWEEN_ROWS = re.compile(r"\s*,?\s*")
_WORD_BREAK = re.compile(r"[\s_\ufeff-]+")

CODE_FENCE = re.compile(r"\s*```\w*\s*")
"""This matches the lines above and below rows that were pasted from Markdown."""
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True, slots=True)
class Record:
    fields: dict[str, Any]
    place: str
    """Messages about this row start with this file name and line number."""

    def find(self, *names: str) -> str | None:
        """Return the first of these fields that the row has, as the row spells it."""
        for name in names:
            if name in self.fields:
                return name
            for key in self.fields:
                if field_key(key) == field_key(name):
                    return key
        return None


def field_key(name: str) -> str:
    """Normalise a field's name for comparison, so that "Doc ID " equals "doc_id"."""
    return _WORD_BREAK.sub(" ", name).strip().casefold()


def read_json(path: Path) -> Any:
    return _only_value(read_text(path), str(path), first_line=1)


def read_records(path: Path) -> Iterator[Record]:
    """Read JSON Lines, a sequence of indented objects, or a JSON array.

    Only the array is read whole; the others are streamed.
    """
    return parse_records(read_lines(path), str(path))


def parse_records(lines: Iterable[str], name: str) -> Iterator[Record]:
    unfenced = ("" if CODE_FENCE.fullmatch(text) else text for text in lines)
    for line, value in _values(unfenced, name):
        if not isinstance(value, dict):
            raise InputError(
                f'{place(name, line)}: a row must be a JSON object, such as {{"text": "..."}}.'
            )
        yield Record(value, place(name, line))


def _values(lines: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    is_first = True
    for number, line in enumerate(lines, start=1):
        if _SPACE.fullmatch(line):
            continue
        if is_first and line.lstrip().startswith("["):
            array = joined(chain([line], lines), name, "the JSON array")
            yield from _spread_values(array, name, first_line=number)
            return
        if is_first and line.strip() == "{":
            yield from _indented_values(chain([line], lines), name, first_line=number)
            return
        is_first = False
        yield number, _only_value(line, name, first_line=number)


def _indented_values(
    lines: Iterable[str], name: str, *, first_line: int
) -> Iterator[tuple[int, Any]]:
    """Stream indented objects, each of which ends at a closing brace in the first column.

    If the inner lines are not indented, the rest of the input is read at once.
    """
    lines, is_indented = iter(lines), True

    def up_to_a_closing_brace() -> Iterator[str]:
        nonlocal is_indented
        for line in lines:
            yield line
            is_indented &= not line.startswith('"')
            if is_indented and line.startswith("}") and line.rstrip() in ("}", "},"):
                return

    while held := joined(up_to_a_closing_brace(), place(name, first_line), "the JSON"):
        blank = held.count("\n", 0, len(held) - len(held.lstrip()))
        yield from _spread_values(held, name, first_line=first_line + blank)
        first_line += held.count("\n") + 1


def _spread_values(text: str, name: str, *, first_line: int) -> Iterator[tuple[int, Any]]:
    """Decode rows that may span lines one by one, so that each keeps its line number."""
    text = text.strip()
    is_array = text.startswith("[")
    closing = "]" if is_array else ""
    line, counted = first_line, 0
    position = _skip(_SPACE, text, len(closing))
    while text[position : position + 2] != closing:
        line, counted = line + text.count("\n", counted, position), position
        value, end = _value_at(text, position, name, first_line=first_line)
        yield line, value
        position = _skip(_BETWEEN_ROWS, text, end)


def _only_value(text: str, name: str, *, first_line: int) -> Any:
    value, end = _value_at(text, _skip(_SPACE, text, 0), name, first_line=first_line)
    end = _skip(_SPACE, text, end)
    if end < len(text):
        where = place(name, first_line + text.count("\n", 0, end))
        raise InputError(
            f'{where}: "{text[end : end + 20].splitlines()[0]}" follows a complete JSON value. '
            "Remove it, or give it its own row."
        )
    return value


def _value_at(text: str, start: int, name: str, *, first_line: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if _ESCAPED_SURROGATE.search(text, start, end):
            json.dumps(value, ensure_ascii=False).encode()  # Fails now, not when it is written.
        return value, end
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"{place(name, first_line + error.lineno - 1)}: not valid JSON "
            f"({cause}, column {error.colno}). Mend the line; it may be cut off."
        ) from error
    except (RecursionError, ValueError) as error:
        where = place(name, first_line + text.count("\n", 0, start))
        if isinstance(error, UnicodeError):
            raise InputError(
                f"{where}: a \\u escape is half of a character, such as a cut emoji. Remove it."
            ) from error
        raise InputError(
            f"{where}: the JSON is nested too deeply or holds too long a number. Simplify it."
        ) from error


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
