"""Filippova and Altun's (2013) files, and the copies of them that docs/corpora.md describes."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from treeprune.corpora.downloads import public_file
from treeprune.corpora.rows import Row, bare_name, read_rows
from treeprune.errors import InputError
from treeprune.files.locations import data_folder
from treeprune.files.records import Record, read_records

log = logging.getLogger(__name__)

EVALUATION = "google/comp-data.eval.json.gz"
TRAINING = tuple(f"google/sent-comp.train{number:02}.json.gz" for number in range(1, 11))
_LOSSY = "train-lossy.jsonl.xz"
_EVALUATION_PARTS = {
    "test": range(1000),
    "train": range(1000, 7000),
    "validation": range(9000, 10000),
}
# An encoder doesn't know the placeholder ## for digits, so a number is put in its place.
_RESTORED = {"##": "12", "--": "---"}


def _find_copy(name: str) -> Path | None:
    folder = data_folder()
    return path if folder and (path := folder / "google" / name).exists() else None


def has_copies() -> bool:
    return _find_copy("test.jsonl") is not None


def google_files(*, small: bool, large: bool) -> list[Path]:
    """Return the upstream files if they are here, or else the copies, or else download them."""
    if has_copies() and not public_file(EVALUATION).find():
        names = ["train-small.jsonl"] * small + ["validation.jsonl", "test.jsonl"]
        files = [Path(str(data_folder()), "google", name) for name in names]
    else:
        files = [public_file(EVALUATION).fetch()]
    if not large:
        return files
    if (lossy := _find_copy(_LOSSY)) and not all(public_file(name).find() for name in TRAINING):
        log.info("Reading %s, the lower-cased copy of Google's training set.", lossy)
        return [*files, lossy]
    return files + [public_file(name).fetch() for name in TRAINING]


def google_rows(path: Path, *, small: bool, large: float, rest: bool) -> list[Row]:
    """Read a file's rows with their splits. Only the two texts of an upstream object are kept."""
    name = bare_name(path)
    if path.name == Path(EVALUATION).name:
        rows = [
            _upstream_row(record, f"eval.{number}", split)
            for number, record in enumerate(read_records(path))
            for split, part in _EVALUATION_PARTS.items()
            if number in part and (small or split != "train")
        ]
    elif path.name == _LOSSY:
        records = _share(read_records(path), large, rest)
        rows = [_lossy_row(record, f"lossy.{n}") for n, record in records]
    elif path.suffix == ".gz":
        records, prefix = _share(read_records(path), large, rest), name.removeprefix("sent-comp.")
        rows = [_upstream_row(record, f"{prefix}.{n}", "train") for n, record in records]
    else:
        split = name.removesuffix("-small")
        rows = [Row(r.id, r.text, r.summaries, split, None, r.place) for r in read_rows(path)]
    if not rows:
        raise InputError(f"{path} is empty. Get the file again.")
    return rows


def _share(records: Iterable[Record], share: float, rest: bool) -> Iterator[tuple[int, Record]]:
    """Yield an evenly spaced `share` of the rows, or with `rest` all the others.

    The rows are spaced out because the lossy copy is sorted by length.
    """
    for number, record in enumerate(records):
        if (number * share // 1 > (number - 1) * share // 1) != rest:
            yield number, record


def _upstream_row(record: Record, row_id: str, split: str) -> Row:
    texts = []
    for outer, inner in (("graph", "sentence"), ("compression", "text")):
        part = record.fields.get(outer)
        if not (isinstance(part, dict) and isinstance(part.get(inner), str)):
            raise InputError(f"{record.place}: {outer}.{inner} is missing. Get the file again.")
        texts.append(part[inner])
    return Row(row_id, texts[0], (texts[1],), split, None, record.place)


def _lossy_row(record: Record, row_id: str) -> Row:
    tokens, keep = record.fields.get("tokens"), record.fields.get("keep")
    if not (
        isinstance(tokens, list)
        and isinstance(keep, list)
        and len(tokens) == len(keep) > 0
        and all(isinstance(token, str) and token.strip() for token in tokens)
        and all(choice in (0, 1) for choice in keep)
    ):
        raise InputError(f'{record.place}: a row needs "tokens", and a 0 or 1 for each in "keep".')
    text = " ".join(_RESTORED.get(token) or "_".join(token.split()) for token in tokens)
    return Row(row_id, text, (), "train", None, record.place, tuple(map(bool, keep)))
