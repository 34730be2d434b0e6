"""The configurations under some folders, by the keys and metrics that a user can pick."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.rouge import ROUGE_NAMES
from treeprune.reports.document_tables import has_headlines
from treeprune.reports.names import (
    LEADING_SETTINGS,
    differing_keys,
    label,
    setting_cell,
    setting_values,
)
from treeprune.reports.results import CorpusGroups, by_corpus, measures, single_measures
from treeprune.reports.table import Measure, TableCell, TableRow
from treeprune.runs.discovery import find_run_folders, read_runs
from treeprune.runs.folder import HELD_OUT_SPLITS, Run, criterion
from treeprune.runs.groups import Group, pool, select

log = logging.getLogger(__name__)

Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Names = str | Sequence[str]
"""Keys or metrics, as a list or parted by commas."""
Place = tuple[TableCell, ...]
"""The values of some keys, which say where a configuration goes in a table or plot."""

ABSENT = "-"
"""The value shown for a key that a configuration lacks."""
_TRAINING_DATA = ("trained_on", "train_share", "also_train_on", "start_from")
_OF_THE_CORPUS = ("corpus", "annotator", "folds", "trained_on")
_DEFAULT_METRICS = ("accuracy", "f1", "compression_rate", "f1_at_gold_length")


@dataclass(frozen=True, eq=False)
class Entry:
    """One configuration, with the value of every key and metric."""

    group: Group
    corpus: CorpusGroups
    keys: dict[str, Any]
    metrics: TableRow
    """Test metrics go by their names, and the others as `validation/NAME`."""

    def place(self, keys: Iterable[str]) -> Place:
        return tuple(setting_cell(self.keys[key]) if key in self.keys else ABSENT for key in keys)

    def measure(self, metric: str) -> Measure | None:
        cell = self.metrics.get(metric)
        return cell if isinstance(cell, Measure) else None


def folder_list(folders: Folders) -> list[Path]:
    given = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not given:
        raise InputError("There is no folder to read. Give a run, or a folder of runs.")
    return [Path(folder).expanduser() for folder in given]


def run_folders_under(folders: Sequence[Path]) -> list[Path]:
    """List each run folder once, though the folders may overlap."""
    paths = (path for folder in folders for path in find_run_folders(folder))
    return list({path.resolve(): path for path in paths}.values())


def finished_runs(paths: Sequence[Path], under: object) -> tuple[list[Run], dict[Path, str]]:
    """Read runs as `read_runs` does, and refuse to go on without a finished one."""
    runs, left_out = read_runs(paths)
    if not runs:
        why = next((f"{path}: {reason.rstrip('.')}." for path, reason in left_out.items()), None)
        advice = why or "Make one with `treeprune train output_dir=FOLDER`."
        raise InputError(f"There is no finished run under {under}. {' '.join(advice.split())}")
    return runs, left_out


def read_entries(folders: Folders, where: Mapping[str, object] | None = None) -> list[Entry]:
    """Read the configurations under the folders that have these values."""
    roots = folder_list(folders)
    runs, left_out = finished_runs(run_folders_under(roots), ", ".join(map(str, roots)))
    for path, reason in left_out.items():
        log.warning("warning: %s is left out (%s).", path, " ".join(reason.rstrip(".").split()))
    entries = entries_of(by_corpus(pool(runs)))
    for key, wanted in (where or {}).items():
        check_keys([key], entries)
        kept = [entry for entry in entries if _has_value(entry, key, wanted)]
        if not kept:
            values = {str(entry.place([key])[0]) for entry in entries}
            raise unknown_name(f"value of {key}", str(setting_cell(wanted)), values)
        entries = kept
    return entries


def entries_of(corpora: Iterable[CorpusGroups]) -> list[Entry]:
    return [
        Entry(
            group,
            corpus,
            setting_values(group) | {"corpus": corpus.name, "label": label(group)},
            _named({split: measures(group.seeds, split) for split in HELD_OUT_SPLITS}),
        )
        for corpus in corpora
        for group in corpus.groups
    ]


def baseline_metrics(corpus: CorpusGroups, name: str) -> TableRow:
    """Return a trivial baseline's metrics, named as an entry's are."""
    return _named({s: single_measures(corpus.baselines(s).get(name, {})) for s in HELD_OUT_SPLITS})


def check_keys(names: Names, entries: Sequence[Entry]) -> list[str]:
    known = {key for entry in entries for key in entry.keys}
    keys = _listed(names)
    for key in keys:
        if key not in known:
            raise unknown_name("key", key, known)
    return keys


def check_metrics(names: Names | None, entries: Sequence[Entry]) -> list[str]:
    """Check the chosen metrics, or choose the usual ones. F1 brings the rate with it."""
    known = {name for entry in entries for name in entry.metrics}
    if names is None:
        of_documents = all(has_headlines(entry.group) for entry in entries)
        names = [m for m in (ROUGE_NAMES if of_documents else _DEFAULT_METRICS) if m in known]
    chosen = [name.removeprefix("test/") for name in _listed(names)]
    metrics = []
    for name in chosen or [""]:
        if name not in known:
            raise unknown_name("metric", name, known)
        metrics.append(name)
        rate = f"{name.removesuffix('f1')}compression_rate"
        if bare(name) == "f1" and rate not in chosen:
            metrics.append(rate)
    return list(dict.fromkeys(metrics))


def bare(metric: str) -> str:
    """Return a metric's name without its split."""
    return metric.removeprefix("validation/")


def telling_keys(entries: Sequence[Entry], *, given: Sequence[str] = ()) -> list[str]:
    """Return the keys that tell configurations apart where the given ones do not."""
    differing = differing_keys([entry.group for entry in entries])
    leading = [key for key in LEADING_SETTINGS if key in differing and key != "label"]
    keys = list(given)
    count = len(partition(entries, keys))
    for key in dict.fromkeys(["corpus", *leading, *differing]):
        if key != "label" and (more := len(partition(entries, [*keys, key]))) > count:
            keys, count = [*keys, key], more
    return keys[len(given) :]


def varying_keys(entries: Sequence[Entry], *, given: Sequence[str] = ()) -> list[str]:
    """Return every key that differs where the given ones do not, even if another follows it.

    Keys that only say which corpus it is are left to `corpus`.
    """
    found = set(telling_keys(entries, given=given))
    for own in partition(entries, given).values():
        found |= {key for key in _with_several_values(own) if not _is_of_the_corpus(key)}
    for own in partition(entries, [*given, "corpus"]).values():
        found |= _with_several_values(own)
    order = ["corpus", *LEADING_SETTINGS, *(key for entry in entries for key in entry.keys)]
    return [key for key in dict.fromkeys(order) if key in found and key != "label"]


def data_keys(entries: Sequence[Entry], given: Sequence[str]) -> list[str]:
    """Return the keys to add, so that no place mixes test sets or training data."""
    keys = list(given)
    for key in ("corpus", *_TRAINING_DATA):
        if any(key in _with_several_values(own) for own in partition(entries, keys).values()):
            keys.append(key)
    return keys[len(given) :]


def line_keys(entries: Sequence[Entry], key: str) -> list[str]:
    """Return the keys that need a line for each value, in a plot against `key`."""
    if not all(isinstance(entry.keys.get(key), int | float) for entry in entries):
        return telling_keys(entries, given=[key])
    # A line joins its points, so they must differ in nothing else, even if it follows the key.
    level = [replace(entry, keys=entry.keys | {key: None}) for entry in entries]
    return telling_keys(level, given=["corpus"] * (key == "annotator"))


def partition(entries: Iterable[Entry], keys: Sequence[str]) -> dict[Place, list[Entry]]:
    """Gather the configurations that share these keys' values, with numbers in numeric order."""
    parts: dict[Place, list[Entry]] = {}
    for entry in entries:
        parts.setdefault(entry.place(keys), []).append(entry)
    return dict(sorted(parts.items(), key=lambda part: list(map(_rank, part[0]))))


def choose(candidates: Sequence[Entry]) -> Entry:
    """Return the best on validation of the configurations that fall in one place."""
    if len(candidates) == 1:
        return candidates[0]
    sources = {(entry.group.runs[0].inputs or {}).get("training data") for entry in candidates}
    if len(sources - {None}) > 1:
        raise InputError(
            f"{len(candidates)} configurations on {candidates[0].corpus.name} fall in one place, "
            "and were trained on different data of one name. Label them and add the key label, "
            "or give fewer folders."
        )
    if not all(entry.group.seeds[0].validation for entry in candidates):
        keys = varying_keys(candidates)
        raise InputError(
            f"{len(candidates)} configurations on {candidates[0].corpus.name} fall in one place, "
            "and have no validation results to choose by. "
            + (f"Add or fix the keys: {', '.join(keys)}." if keys else "Give fewer folders.")
        )
    best = select(entry.group for entry in candidates)
    return next(entry for entry in candidates if entry.group is best)


def choice_note(places: Iterable[Sequence[Entry]], unit: str) -> str:
    """Say what `choose` chose among, if it had to."""
    crowded = [own for own in places if len(own) > 1]
    if not crowded:
        return ""
    keys = dict.fromkeys(key for own in crowded for key in varying_keys(own))
    criteria = [{criterion(entry.group.runs[0].config) for entry in own} for own in crowded]
    by = " or ".join(sorted({min(own) if len(own) == 1 else "t" for own in criteria}))
    return (
        f"A {unit} shows the best of up to {max(map(len, crowded))} configurations by {by} on "
        f"validation; they differ in {', '.join(keys) or 'their inputs'}."
    )


def seeds_note(entries: Iterable[Entry], spread: str) -> str:
    counts = [len(entry.group.seeds) for entry in entries]
    if max(counts) == 1:
        return "One seed each."
    number = max(counts) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"
    return f"{spread} over {number} seeds."


def _with_several_values(entries: Sequence[Entry]) -> set[str]:
    values: dict[str, set[TableCell]] = {}
    for entry in entries:
        for key, value in entry.keys.items():
            values.setdefault(key, set()).add(setting_cell(value))
    return {key for key, own in values.items() if len(own) > 1}


def _is_of_the_corpus(key: str) -> bool:
    return key.split(".")[0] in _OF_THE_CORPUS


def _named(by_split: Mapping[str, TableRow]) -> TableRow:
    return by_split["test"] | {f"validation/{m}": own for m, own in by_split["validation"].items()}


def _listed(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(filter(None, map(str.strip, parts))))


def _rank(value: TableCell) -> tuple[bool, float, str]:
    return (True, value, "") if isinstance(value, int | float) else (False, 0, str(value))


def _has_value(entry: Entry, key: str, wanted: object) -> bool:
    """A value may be spelt as on the command line, and a corpus by its name or its title."""
    (value,) = entry.place([key])
    if key == "corpus" and wanted == entry.group.settings.get("corpus"):
        return True
    if isinstance(wanted, str) and isinstance(value, int | float):
        try:
            return float(wanted) == value
        except ValueError:
            return False
    return value == setting_cell(wanted) or entry.keys.get(key) == str(wanted)
