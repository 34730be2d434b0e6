"""One plot for a paper, of the user's own key and metrics."""

import io
import logging
import os
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from treeprune.errors import InputError, unknown_name
from treeprune.files.writing import write_bytes
from treeprune.reports.curves import draw_curves
from treeprune.reports.document_tables import has_headlines
from treeprune.reports.entries import (
    Folders,
    Names,
    check_keys,
    check_metrics,
    data_keys,
    line_keys,
    read_entries,
)

log = logging.getLogger(__name__)

_UNDATED: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None},
    ".png": {},
    ".svg": {"Date": None},
}


def make_plot(
    folders: Folders,
    key: str,
    *,
    metrics: Names | None = None,
    lines: Names | None = None,
    where: Mapping[str, object] | None = None,
    output: str | os.PathLike[str] | None = None,
) -> Figure:
    """Plot metrics against a swept key, with a band of one deviation over seeds.

    Each metric gets a panel; by default they are F1 and the rate. Each value of the other keys
    that differ gets a line. `lines` names fewer keys for that, and a point is then the best of
    its configurations on validation. `where` keeps only the runs with these values. `output`
    saves the figure as .pdf, .png or .svg.
    """
    file = None if output is None else Path(output).expanduser()
    if file and file.suffix.lower() not in _UNDATED:
        raise unknown_name("suffix for a plot", file.suffix, _UNDATED)
    found = read_entries(folders, where)
    if len(keys := check_keys(key, found)) != 1:
        raise InputError(f'A plot has one key on its axis, not "{key}". Give the others as lines.')
    (key,) = keys
    entries = [entry for entry in found if key in entry.keys]
    if lacking := len(found) - len(entries):
        log.warning("warning: %d of the configurations have no %s, and are left out.", lacking, key)
    if metrics is None:
        metrics = "rouge_1" if all(has_headlines(entry.group) for entry in entries) else "f1"
    chosen = check_metrics(metrics, entries)
    apart = line_keys(entries, key) if lines is None else check_keys(lines, entries)
    if key in apart:
        raise InputError(f'"{key}" is the key of both the axis and the lines. Choose one.')
    # Different test sets or training data must never be rivals for one point.
    apart = [*data_keys(entries, [key, *apart]), *apart]
    figure = draw_curves(entries, key, lines=apart, metrics=chosen)
    if file:
        suffix, picture = file.suffix.lower(), io.BytesIO()
        figure.savefig(picture, format=suffix[1:], dpi=200, metadata=_UNDATED[suffix])
        write_bytes(file, picture.getvalue())
    return figure
