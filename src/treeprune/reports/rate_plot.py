"""The plot of F1 against compression rate, which shows who is better at an equal rate."""

import logging
import textwrap
from collections.abc import Sequence
from math import ceil
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from treeprune.errors import InputError
from treeprune.evaluation.metrics import selection_key
from treeprune.evaluation.thresholds import ThresholdSweep
from treeprune.reports.names import short_names
from treeprune.reports.pictures import picture_files
from treeprune.reports.results import BASELINE_NAMES
from treeprune.reports.scores import SharedTest
from treeprune.reports.table import one_line
from treeprune.runs.decisions import has_decisions, read_decisions, read_labelled_trees
from treeprune.runs.folder import criterion
from treeprune.runs.groups import Group

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

RatePoint = tuple[float, float]
"""A compression rate and an F1."""
RATES = np.linspace(0, 100, 1001)
"""A line is drawn through these rates. Finer steps would be smaller than a pixel."""

# Okabe and Ito's colours, with a wine red for their yellow; shapes tell them apart in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#777777")
_SHAPES = "osD^vP<>"
_BASELINE_SHAPES = dict(zip(BASELINE_NAMES.values(), "*x", strict=True))
_MARKER_KEY = "Marker: its own output."
_LINE_KEY = "Line: every threshold."
_DOTS_KEY = "Dots: the only thresholds that it stored."
_MARGIN = 12
"""How far the view reaches beyond the markers, in points of rate; half as far in F1."""


def draw_f1_by_rate(tests: Sequence[SharedTest]) -> dict[str, bytes]:
    """Return the picture's files by name."""
    return picture_files(rate_figure(tests), "f1_by_rate") if tests else {}


def rate_figure(tests: Sequence[SharedTest]) -> "Figure":
    from matplotlib.figure import Figure

    columns = 1 if len(tests) < 4 else 2
    rows = ceil(len(tests) / columns)
    figure = Figure(figsize=(9.5 * columns, 4.4 * rows), layout="constrained")
    for place, test in enumerate(tests, start=1):
        _panel(figure.add_subplot(rows, columns, place), test)
    return figure


def exact_curve(group: Group) -> NDArray[np.float64] | None:
    """Return the seeds' mean F1 at each of `RATES`, or None unless all stored their probabilities.

    A seed's folds share each threshold. A rate between those of two neighbouring thresholds gets
    the F1 that choosing between them at random would give on average.
    """
    parts = {seed: tuple(run.path for run, _ in own) for seed, own in group.parts.items()}
    if not all(has_decisions(path, seed) for seed, paths in parts.items() for path in paths):
        return None
    curves = []
    for paths in dict.fromkeys(parts.values()):
        trees = {path: read_labelled_trees(path) for path in paths}
        pooled = [row for own in trees.values() for row in own]
        sweep = ThresholdSweep([row.tree.words() for row in pooled], [row.keep for row in pooled])
        for seed in (seed for seed, own in parts.items() if own == paths):
            rows = (row for path in paths for row in read_decisions(path, seed, trees[path]))
            curves.append(np.interp(RATES, *sweep.curve([row.probabilities for row in rows])))
    return np.asarray(np.mean(curves, axis=0), np.float64)


def mean_curve(group: Group) -> list[RatePoint]:
    """Average the few points that the seeds' metrics hold, at each threshold that they share."""
    curves = [
        {point["threshold"]: point for point in result.rate_curve}
        for result in group.seeds
        if result.rate_curve
    ]
    shared = set.intersection(*map(set, curves)) if curves else set()
    return [
        (
            fmean(curve[threshold]["compression_rate"] for curve in curves),
            fmean(curve[threshold]["f1"] for curve in curves),
        )
        for threshold in sorted(shared)
    ]


def _panel(axes: "Axes", test: SharedTest) -> None:
    ranked = _best_first([system.group for system in test.systems])
    shown = ranked[: len(_COLOURS)]
    entries: list[tuple[Artist | tuple[Artist, ...], str]] = []
    points: list[RatePoint] = []
    peaks: list[float] = []
    keys = {_MARKER_KEY}
    for group, name, colour, shape in zip(
        shown, short_names(shown), _COLOURS, _SHAPES, strict=False
    ):
        means = _means(group, "test")
        points.append((means["compression_rate"], means["f1"]))
        marks = axes.plot(*points[-1], shape, color=colour, mec="white", ms=8, zorder=3)
        if (line := _line(group)) is not None:
            marks = axes.plot(RATES, line, color=colour, lw=1.2) + marks
            peaks.append(line.max())
            keys.add(_LINE_KEY)
        elif dots := mean_curve(group):
            # Between these the true curve can be several points higher, so nothing joins them.
            axes.plot(*zip(*dots, strict=True), ".", color=colour, ms=4)
            peaks.append(max(f1 for _, f1 in dots))
            keys.add(_DOTS_KEY)
        entries.append((tuple(marks), name))
    for name, metrics in test.corpus.baselines("test").items():
        points.append((metrics["compression_rate"], metrics["f1"]))
        marks = axes.plot(*points[-1], _BASELINE_SHAPES[name], color="black", ms=8, zorder=3)
        entries.append((marks[0], name))
    gold = _means(shown[0], "test")["gold_compression_rate"]
    entries.append((axes.axvline(gold, color="black", lw=0.8, ls="--"), f"gold rate, {gold:.1f}"))

    # Curves run down to nothing kept, and showing all that would flatten the part that matters.
    rates, scores = [gold, *(rate for rate, _ in points)], [*peaks, *(f1 for _, f1 in points)]
    axes.set_xlim(max(min(rates) - _MARGIN, -2), 102)
    axes.set_ylim(max(min(scores) - _MARGIN / 2, -2), max(scores) + 2)
    axes.set(xlabel="Compression rate (% of tokens kept)", ylabel="F1 on the test set (%)")
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    title = one_line(test.name)
    if len(shown) < len(ranked):
        title += f": the {len(shown)} best of {len(ranked)} configurations on validation"
    axes.set_title(title, loc="left", fontsize="medium", parse_math=False)
    _legend(axes, entries, "\n".join(sorted(keys, reverse=True)))


def _line(group: Group) -> NDArray[np.float64] | None:
    try:
        return exact_curve(group)
    except InputError as error:
        log.warning("warning: f1_by_rate lacks a line: %s", error)
        return None


def _legend(
    axes: "Axes", entries: Sequence[tuple["Artist | tuple[Artist, ...]", str]], title: str
) -> None:
    legend = axes.legend(
        [handle for handle, _ in entries],
        [textwrap.fill(one_line(name), 44, max_lines=2, placeholder="…") for _, name in entries],
        title=title,
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
        alignment="left",
        frameon=False,
        fontsize="small",
        title_fontsize="small",
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def _means(group: Group, split: str) -> dict[str, float]:
    return {name: value["mean"] for name, value in group.spread(split).items()}


def _best_first(groups: Sequence[Group]) -> list[Group]:
    criteria = {criterion(group.runs[0].config) for group in groups}
    by = criteria.pop() if len(criteria) == 1 else "t"
    return sorted(
        groups, key=lambda group: selection_key(_means(group, "validation"), by), reverse=True
    )
