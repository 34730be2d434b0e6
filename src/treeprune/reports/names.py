"""What tells configurations apart: the settings that differ, and short names."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treeprune.reports.table import RoundedName, TableCell, rounded_rows
from treeprune.runs.groups import Group

LEADING_SETTINGS = ("label", "model", "model.encoder", "head", "memory_size")
PAPER_MODEL = "td_tree_lstm"

# Tuning these leaves a model the paper's. Any other key that is switched on adds to it.
_PAPER_SECTIONS = {
    *("corpus", "annotator", "parser", "head"),
    *("folds", "train_share", "trained_on"),
    *("optimizer", "scheduler", "trainer", "callbacks", "metrics"),
}
_PAPER_KEYS = {
    *("model", "model.dropout", "memory_size", "data_seed", "batch_size", "patience"),
    *(f"embedding.{key}" for key in ("epochs", "window", "negative", "min_count", "skip_gram")),
    *("embedding.norm", "embedding.most", "embedding.path", "embedding.buckets"),
}

FlatSettings = Mapping[str, Any]


def label(group: Group) -> str | None:
    """The name that the user gave the configuration, if any."""
    given = (run.config.get("label") for run in group.runs)
    return next((str(name) for name in given if name not in (None, "")), None)


def additions(group: Group) -> list[str]:
    """The keys that switch on something that the paper lacks, such as more training data."""
    settings = group.settings
    # Another model's own keys belong to it, and its name already says that it is not the paper's.
    sections = _PAPER_SECTIONS | (
        {"model", "select_by"} if settings.get("model") != PAPER_MODEL else set()
    )
    return sorted(
        key
        for key, value in settings.items()
        if value
        and key not in _PAPER_KEYS
        and key.split(".")[0] not in sections
        and (key, value) != ("embedding", "word2vec")
    )


def competes(group: Group) -> bool:
    """Say whether it was trained on its test set's own corpus, and on all of that."""
    return not group.settings.keys() & {"trained_on", "train_share"}


def all_labelled(groups: Sequence[Group]) -> bool:
    """Whether their labels alone tell the groups apart."""
    return len({label(group) for group in groups} - {None}) == len(groups)


def shown_settings(group: Group) -> dict[str, Any]:
    """`parser=auto` can mean different trees, so show the parser that ran."""
    settings = group.settings | {"parser": group.runs[0].parser, "label": label(group)}
    if settings["label"] is None:
        del settings["label"]
    return settings


def setting_values(group: Group) -> dict[str, Any]:
    """Return every key's value, also where that is a default which tells no runs apart."""
    return group.all_settings | shown_settings(group)


def setting_cell(value: object) -> TableCell:
    """A value as the command line spells it."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, list):
        return f"[{','.join(str(setting_cell(item)) for item in value)}]"
    return value if isinstance(value, int | float) else str(value)


def differing_keys(groups: Sequence[Group]) -> list[str]:
    """The keys that have several values, and those that only some groups have, where needed.

    A model's own keys are left out while `model` tells its group from the others.
    """
    rows = [shown_settings(group) for group in groups]
    keys = _keys(rows)
    chosen = {key for key in keys if len({repr(row[key]) for row in rows if key in row}) > 1}
    chosen |= {key for own in _unshared_additions(groups) for key in own}
    # These say what data a model saw, which its name never does.
    chosen |= {key for key in ("train_share", "trained_on") if any(key in row for row in rows)}
    for alike in _partition(rows, list(chosen)):
        chosen |= {key for key in _keys(alike) if not all(key in row for row in alike)}
    return [key for key in keys if key in chosen]


def short_names(groups: Sequence[Group]) -> list[str]:
    """A distinct name for each: its label or model, and the fewest settings that it needs."""
    stems = [
        label(group) or " + ".join([str(group.settings.get("model", "model")), *added])
        for group, added in zip(groups, _unshared_additions(groups), strict=True)
    ]
    alike: dict[str, list[FlatSettings]] = {}
    for stem, group in zip(stems, groups, strict=True):
        alike.setdefault(stem, []).append(shown_settings(group))
    keys = {stem: _telling_keys(rows) for stem, rows in alike.items()}

    def name_of(stem: str, cells: Mapping[str, TableCell]) -> str:
        parts = (f"{_short_key(key, keys[stem])}={cell}" for key, cell in cells.items())
        return ", ".join([stem, *parts])

    exact = [
        {key: setting_cell(row[key]) for key in keys[stem] if key in row}
        for stem, row in zip(stems, map(setting_values, groups), strict=True)
    ]
    names = list(map(name_of, stems, rounded_rows(exact, _keys(exact))))
    # Equal settings make two groups only if the data changed between them.
    uses = Counter(names)
    ends = [
        "" if uses[name] == 1 else f" ({group.checksum[:8]})"
        for name, group in zip(names, groups, strict=True)
    ]
    return [
        RoundedName(name + end, full + end)
        for name, full, end in zip(names, map(name_of, stems, exact), ends, strict=True)
    ]


def _unshared_additions(groups: Sequence[Group]) -> list[list[str]]:
    added = [additions(group) for group in groups]
    uses = Counter(key for own in added for key in own)
    return [[key for key in own if uses[key] < len(added)] for own in added]


def _telling_keys(rows: Sequence[FlatSettings]) -> list[str]:
    """Take the key that tells most rows apart, until none helps. Keys that move as one give one."""
    if len(rows) == 1:
        return []
    keys = sorted(_keys(rows), key=lambda key: key not in LEADING_SETTINGS)
    chosen: list[str] = []
    while True:
        best = max(keys, key=lambda key: len(_partition(rows, [*chosen, key])))
        if len(_partition(rows, [*chosen, best])) == len(_partition(rows, chosen)):
            return [key for key in keys if key in chosen]
        chosen.append(best)


def _short_key(key: str, keys: Sequence[str]) -> str:
    last = key.rpartition(".")[2]
    return last if sum(other.rpartition(".")[2] == last for other in keys) == 1 else key


def _keys(rows: Iterable[FlatSettings]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _partition(rows: Iterable[FlatSettings], keys: Sequence[str]) -> list[list[FlatSettings]]:
    """Gather the rows that these keys do not tell apart."""
    parts: dict[tuple[str | None, ...], list[FlatSettings]] = {}
    for row in rows:
        values = tuple(repr(row[key]) if key in row else None for key in keys)
        parts.setdefault(values, []).append(row)
    return list(parts.values())
