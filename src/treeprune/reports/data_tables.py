"""What the report adds where the data was varied: a learning curve, and a train-by-test table."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from treeprune.errors import InputError
from treeprune.reports.entries import (
    Entry,
    check_metrics,
    data_keys,
    line_keys,
    partition,
    telling_keys,
)
from treeprune.reports.names import differing_keys
from treeprune.reports.pictures import picture_files
from treeprune.reports.pivot import pivot_table
from treeprune.reports.table import Picture, Table

log = logging.getLogger(__name__)

_SHARE = "train_share"
_OF_THE_TEST_SET = ("corpus", "annotator", "parser", "folds", "trained_on", "label")
_CURVE = Picture("learning_curve", "Learning curve")


def learning_curve_tables(entries: Sequence[Entry]) -> list[Table]:
    """Tabulate the configurations that were trained on several shares, if there are any."""
    if not (swept := _on_curves(entries)):
        return []
    rows = [*line_keys(swept, _SHARE), _SHARE]
    title = "Learning curve: test results by the share of the training set"
    tables = _tables(swept, "learning_curve", title, rows=rows, columns=[])
    return [replace(table, picture=_CURVE) for table in tables]


def draw_learning_curve(entries: Sequence[Entry]) -> dict[str, bytes]:
    """Return the picture's files by name."""
    # Slow to import, and `train` prints its tables without it.
    from treeprune.reports.curves import MOST_LINES, draw_curves

    swept = _on_curves(entries)
    lines = line_keys(swept, _SHARE)
    while len(partition(swept, lines)) > MOST_LINES:
        lines.pop()
    mixes_test_sets = len(partition(swept, [*lines, "corpus"])) > len(partition(swept, lines))
    if mixes_test_sets or data_keys(swept, [*lines, _SHARE]):
        log.warning("warning: there are too many data sets for one learning curve. Use --plot.")
        return {}
    figure = draw_curves(swept, _SHARE, lines=lines, metrics=_metrics(swept))
    return picture_files(figure, _CURVE.stem)


def train_by_test_tables(entries: Sequence[Entry]) -> list[Table]:
    """Give each model that was tested on another corpus a row, and each test set its columns."""
    if not any("trained_on" in entry.group.settings for entry in entries):
        return []
    differing = differing_keys([entry.group for entry in entries])
    keys = [key for key in differing if key.split(".")[0] not in _OF_THE_TEST_SET]
    moved = {_origin(entry, keys) for entry in entries if "trained_on" in entry.group.settings}
    tested = [_named_by_folds(entry) for entry in entries if _origin(entry, keys) in moved]
    systems = partition(tested, ["trained_on", *keys]).values()
    if len(partition(tested, ["corpus"])) < 2:
        return []
    # One entry stands for each row, less what only its test set has.
    rows = [
        replace(own[0], keys={key: own[0].keys[key] for key in keys if key in own[0].keys})
        for own in systems
    ]
    shown = ["trained_on", *dict.fromkeys(["model", *telling_keys(rows)])]
    title = "Test results by training corpus (rows) and test set (columns)"
    return _tables(tested, "train_by_test", title, rows=shown, columns=["corpus"])


def _origin(entry: Entry, keys: Sequence[str]) -> tuple[object, ...]:
    """Return what a training run, or all its folds, shares with the evaluations of its models."""
    run = entry.group.runs[0]
    source = run.config.get("trained_on") or run.config
    return run.trained_on, source.get("folds"), entry.place(keys)


def _named_by_folds(entry: Entry) -> Entry:
    """Pooled folds are several models, so they get a row beside those of each fold's model."""
    if "trained_on" in entry.group.settings or not entry.keys.get("folds"):
        return entry
    return replace(entry, keys=entry.keys | {"trained_on": entry.group.title})


def _on_curves(entries: Sequence[Entry]) -> list[Entry]:
    if not any(_SHARE in entry.group.settings for entry in entries):
        return []
    lines = partition(entries, line_keys(entries, _SHARE)).values()
    return [entry for own in lines if len(partition(own, [_SHARE])) > 1 for entry in own]


def _metrics(entries: Sequence[Entry]) -> list[str]:
    return [metric for metric in check_metrics(None, entries) if metric != "accuracy"]


def _tables(
    entries: Sequence[Entry], name: str, title: str, *, rows: list[str], columns: list[str]
) -> list[Table]:
    metrics = _metrics(entries)
    try:
        table = pivot_table(
            entries, name=name, title=title, rows=rows, columns=columns, metrics=metrics
        )
    except InputError as error:
        log.warning("warning: %s The table %s is left out.", error, name)
        return []
    return [table]
