"""Results as a data frame."""

from typing import TYPE_CHECKING, Any

from treeprune.reports.entries import Folders, read_entries
from treeprune.reports.results import BASELINE_NAMES
from treeprune.runs.folder import HELD_OUT_SPLITS

if TYPE_CHECKING:
    from pandas import DataFrame

_FIRST = ("corpus", "trained_on", "label", "model")


def load_results(folders: Folders) -> "DataFrame":
    """Return the results under one folder or several, with a row for each configuration and seed.

    The columns are the keys, as on the command line, then `seed`, `folder`, `validation/METRIC`,
    `test/METRIC` and `copy/f1`, the test F1 for copying the input. Folds are pooled, and `folder`
    is then the first fold's. What a run lacks is missing.
    """
    from pandas import DataFrame

    entries = read_entries(folders)
    keys = dict.fromkeys([*_FIRST, *(key for entry in entries for key in entry.keys)])
    rows = []
    for entry in entries:
        copy = entry.corpus.baselines("test").get(BASELINE_NAMES["copy"], {})
        for result in entry.group.seeds:
            run = entry.group.parts[result.seed][0][0]
            row: dict[str, Any] = {key: _hashable(entry.keys.get(key)) for key in keys}
            row |= {"seed": result.seed, "folder": str(run.path)}
            for split in HELD_OUT_SPLITS:
                row |= {f"{split}/{name}": own for name, own in getattr(result, split).items()}
            rows.append(row | {"copy/f1": copy.get("f1")})
    return DataFrame(rows)


def _hashable(value: object) -> object:
    """pandas cannot group by a list."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
