"""The input and output options that commands on text share."""

import io
import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from treeprune.errors import InputError
from treeprune.files.inputs import InputRecord, files_in, read_inputs
from treeprune.files.tables import TABLE_SUFFIXES
from treeprune.files.writing import replacing

log = logging.getLogger(__name__)


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    html = "html"


Form = Annotated[Format, typer.Option("--format", help="The form of the output.")]
ModelName = Annotated[str, typer.Option(help="packaged, a run folder or its model folder.")]
Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Text, JSON Lines, CSV, TSV or a folder of them; else standard input.",
    ),
]
Text = Annotated[str | None, typer.Option(help="This text, in place of files.")]
Lines = Annotated[bool, typer.Option("--lines", help="Each line is one record.")]
Field = Annotated[str, typer.Option(help="The text field of JSON Lines, CSV or TSV rows.")]
ParserName = Annotated[str, typer.Option(help="packaged, a benepar model or a parser's folder.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1 …")]
OutputPath = Annotated[Path | None, typer.Option(help="Write here, not to standard output.")]


def read_texts(
    files: list[Path] | None, text: str | None, *, lines: bool, field: str, output: Path | None
) -> Iterator[InputRecord]:
    """Check the arguments and open the input now, so that mistakes show before a model loads."""
    if text is not None:
        if files:
            raise InputError("Give files or --text, not both.")
        if any("\ud800" <= character <= "\udfff" for character in text):
            raise InputError("--text is not valid UTF-8. Save it in a file and name that.")
        parts = text.removesuffix("\n").split("\n") if lines else [text]
        return (InputRecord(part, {}, "--text") for part in parts)
    if not files and sys.stdin.isatty():
        raise InputError('There is no input. Name a file, pass --text "…" or pipe text in.')
    for path in files or []:
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path}: no such file. To pass text itself, use --text.")
    paths = files_in(files or [])
    check_paths(paths or [Path("-")], output)
    records = read_inputs(paths, lines=lines, field=field)
    return chain(list(islice(records, 1)), records)


def check_paths(files: list[Path], output: Path | None) -> None:
    for path in files if output and output.is_file() else []:
        with suppress(OSError):
            source = os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()
            if output and os.path.samestat(source, output.stat()):
                name = "the standard input's file" if str(path) == "-" else f"the input {path}"
                raise InputError(f"--output would overwrite {name}. Choose another file.")


def write_out(parts: Iterable[str], output: Path | None) -> None:
    """Stream to standard output, or to a file that appears only once it is whole."""
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)
        sys.stdout.writelines(parts)
        return
    if output.suffix.lower() in TABLE_SUFFIXES:
        log.warning("warning: %s will be no table, whatever its name.", output)
    # A device or a pipe, such as /dev/null, is written to and never replaced.
    is_special = output.exists() and not output.is_file() and not output.is_dir()
    with (
        nullcontext(output) if is_special else replacing(output) as path,
        path.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        file.writelines(parts)
