"""Format results for the commands' output."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import tee
from typing import TypeVar

from treeprune.compression.reading import ParsedText
from treeprune.compression.result import Compression
from treeprune.errors import InputError, UnanswerableError
from treeprune.files.inputs import InputRecord
from treeprune.trees.brackets import format_tree

log = logging.getLogger(__name__)
Result = TypeVar("Result")
CompressedRecords = Iterable[tuple[InputRecord, Compression]]


def pair_with_results(
    records: Iterable[InputRecord], work: Callable[[Iterable[str]], Iterator[Result]]
) -> Iterator[tuple[InputRecord, Result]]:
    """Pair each record with its result, and add the record's file and line to an error."""
    ahead, behind = tee(records)
    results = work(record.text for record in ahead)
    for record in behind:
        try:
            result = next(results)
        except UnanswerableError as error:
            raise InputError(f"{record.place}: {error}") from error
        yield record, result


def compress_records(
    records: Iterable[InputRecord], compress: Callable[[Iterable[str]], Iterator[Compression]]
) -> CompressedRecords:
    for record, result in pair_with_results(records, compress):
        for warning in result.warnings:
            log.warning("warning: %s: %s", record.place, warning)
        yield record, result


def _as_text(results: CompressedRecords) -> Iterator[str]:
    for record, result in results:
        # A table's row gets one line, even if its cell had several.
        yield (" ".join(result.text.splitlines()) if record.fields else result.text) + "\n"


def _as_jsonl(results: CompressedRecords, field: str = "compression") -> Iterator[str]:
    for record, result in results:
        tokens = [
            {"text": t.text, "start": t.start, "end": t.end}
            | {"probability": round(t.probability, 4), "keep": t.keep}
            for t in result.tokens
        ]
        ours = {"text": result.source, field: result.text, "tokens": tokens}
        theirs = {
            f"input_{name}" if ours.get(name, value) != value else name: value
            for name, value in record.fields.items()
        }
        theirs |= {"file": record.file} if record.file else {}
        yield json.dumps(theirs | ours, ensure_ascii=False) + "\n"


def _as_html(results: CompressedRecords) -> Iterator[str]:
    from treeprune.compression.picture import page

    return page(result for _, result in results)


FORMATS: dict[str, Callable[[CompressedRecords], Iterator[str]]] = {
    "text": _as_text,
    "jsonl": _as_jsonl,
    "html": _as_html,
}
HEADLINE_FORMATS = FORMATS | {"jsonl": partial(_as_jsonl, field="headline")}


def tree_lines(texts: Iterable[ParsedText]) -> Iterator[str]:
    """Yield a line for each tree, with its words as typed. A blank record gets a blank line."""
    for text in texts:
        for tree, tokens in zip(text.trees, text.sentences, strict=True):
            yield format_tree(tree.with_words([token.text for token in tokens])) + "\n"
        if not text.trees:
            yield "\n"
