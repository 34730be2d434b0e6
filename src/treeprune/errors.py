"""The errors that treeprune raises on purpose. Each message is one line that says what to do."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class TreepruneError(Exception):
    """A failure that is not the user's mistake, such as a full disk. Commands exit with 1."""


class InputError(TreepruneError, ValueError):
    """A wrong call or bad input. Commands exit with 2."""


class UnanswerableError(InputError):
    """One text has no answer. Whoever knows its place adds that."""


class MissingFieldError(InputError):
    """A row of a corpus lacks its text or its compression."""


class UnalignedError(InputError):
    """A compression in a corpus cannot be made by deleting words from its source."""


def place(path: Path | str, line: int) -> str:
    """Name a line of a file, as every message about one starts."""
    return f"{path}, line {line}"


def unknown_name(what: str, name: str, choices: Iterable[str]) -> InputError:
    """Make the error for a misspelt name, with the valid choices."""
    valid = sorted(choices)
    close = get_close_matches(name, valid, n=1)
    hint = f' Did you mean "{close[0]}"?' if close else ""
    return InputError(f'Unknown {what} "{name}".{hint} Choose from: {", ".join(valid)}.')
