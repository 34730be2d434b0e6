"""Draw metrics against a swept key."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from treeprune.errors import InputError
from treeprune.reports.entries import (
    Entry,
    bare,
    baseline_metrics,
    choice_note,
    choose,
    partition,
    seeds_note,
)
from treeprune.reports.pictures import with_true_type
from treeprune.reports.pivot import baselines_beside, place_names
from treeprune.reports.table import Measure, TableCell, heading, one_line, rounded

# Okabe and Ito's colours, with a wine red for their yellow; shapes tell them apart in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#777777")
_SHAPES = "osD^vP<>X"
_MOST_TICKS = 8
MOST_LINES = 2 * len(_COLOURS)

Points = dict[TableCell, Entry]
"""The configuration at each value of the swept key."""


class PaperFigure(Figure):
    """A figure saves PDFs without Type 3 fonts, and shows itself in a notebook."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages embeds its fonts when it is closed, under the settings that hold then.
        with nullcontext() if isinstance(fname, PdfPages) else with_true_type():
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=110)
        return picture.getvalue()


def draw_curves(
    entries: Sequence[Entry], key: str, *, lines: Sequence[str], metrics: Sequence[str]
) -> PaperFigure:
    """Draw a panel for each metric, with a line for each value of the keys in `lines`."""
    crowds = {place: partition(own, [key]) for place, own in partition(entries, lines).items()}
    if len(crowds) > MOST_LINES:
        raise InputError(
            f"That would be {len(crowds)} lines, one for each value of {', '.join(lines)}. Name "
            "the lines' keys, or none, with --lines (in Python, lines=), or fix some with --where."
        )
    chosen = [{x: choose(own) for (x,), own in line.items()} for line in crowds.values()]
    names = place_names(lines, crowds)
    labels = [{entry.keys["label"] for entry in points.values()} for points in chosen]
    if all(len(own) == 1 for own in labels) and len(set().union(*labels) - {None}) == len(names):
        names = [str(own.pop()) for own in labels]
    names = [name or _model_name(points) for name, points in zip(names, chosen, strict=True)]

    values = [value for (value,) in partition(entries, [key])]
    columns = min(len(metrics), 2 if len(metrics) == 4 else 3)
    rows = ceil(len(metrics) / columns)
    width = max(3.3 * columns, 4.5)
    figure = PaperFigure(figsize=(width, 2.7 * rows + 0.6), layout="constrained")
    legend: dict[str, Any] = {}
    for number, metric in enumerate(metrics, start=1):
        axes = figure.add_subplot(rows, columns, number)
        for index, (name, points) in enumerate(zip(names, chosen, strict=True)):
            legend[name] = _draw_line(axes, points, metric, values, index, len(chosen))
        legend |= _draw_baselines(axes, entries, metric)
        _label_axes(axes, key, metric, values)

    spread = "Bands" if _are_numbers(values) else "Bars"
    notes = [
        seeds_note((e for own in chosen for e in own.values()), f"{spread}: ± one deviation"),
        choice_note((own for line in crowds.values() for own in line.values()), "point"),
    ]
    _add_legend(figure, legend, " ".join(notes).strip(), width)
    return figure


def calls_for_log(values: Sequence[float]) -> bool:
    """Say whether these sorted values span a wide range, and lie more evenly on a log axis."""
    if values[0] <= 0 or values[-1] < 8 * values[0]:
        return False
    if len(values) == 2:
        return values[1] >= 100 * values[0]
    linear, logarithmic = (np.diff(own) / np.ptp(own) for own in (values, np.log(values)))
    return bool(logarithmic.std() < linear.std())


def _model_name(points: Points) -> str:
    models = {str(entry.keys.get("model")) for entry in points.values()}
    return models.pop() if len(models) == 1 else "models"


def _are_numbers(values: Sequence[TableCell]) -> bool:
    return all(isinstance(value, int | float) for value in values)


def _draw_line(
    axes: Axes, points: Points, metric: str, values: Sequence[TableCell], index: int, count: int
) -> Any:
    found = {x: own for x, entry in points.items() if (own := entry.measure(metric))}
    means = np.array([own.mean for own in found.values()])
    deviations = np.array([np.nan if own.std is None else own.std for own in found.values()])
    colour = _COLOURS[index % len(_COLOURS)]
    style: dict[str, Any] = {"color": colour, "marker": _SHAPES[index % len(_SHAPES)], "ms": 4.5}
    if not _are_numbers(values):
        # Categories have no order to draw a line along, so each line's marks stand side by side.
        places = [values.index(x) + 0.5 * ((index + 0.5) / count - 0.5) for x in found]
        return axes.errorbar(places, means, deviations, ls="none", capsize=2, **style).lines[0]
    xs = np.array(list(found), dtype=float)
    axes.fill_between(xs, means - deviations, means + deviations, color=colour, alpha=0.18, lw=0)
    # A band has no width at a point whose neighbours have no deviation.
    known = np.pad(~np.isnan(deviations), 1)
    if (lone := known[1:-1] & ~known[:-2] & ~known[2:]).any():
        axes.errorbar(xs[lone], means[lone], deviations[lone], ls="none", color=colour, capsize=2)
    return axes.plot(xs, means, lw=1.4, **style)[0]


def _draw_baselines(axes: Axes, entries: Sequence[Entry], metric: str) -> dict[str, Any]:
    corpora = {entry.corpus.name: entry.corpus for entry in entries}
    handles = {}
    for name in baselines_beside([metric]):
        for title, corpus in corpora.items():
            if isinstance(score := baseline_metrics(corpus, name).get(metric), Measure):
                dashes = "--" if bare(metric) == "f1" else ":"
                handles[name] = axes.axhline(score.mean, color="black", lw=0.9, ls=dashes)
                if len(corpora) > 1:
                    where = axes.get_yaxis_transform()
                    style: dict[str, Any] = {"ha": "right", "va": "bottom", "size": "x-small"}
                    axes.text(1, score.mean, title, transform=where, parse_math=False, **style)
    return handles


def _label_axes(axes: Axes, key: str, metric: str, values: Sequence[TableCell]) -> None:
    numbers = [value for value in values if isinstance(value, int | float)]
    if not _are_numbers(values):
        texts = [one_line(str(value)) for value in rounded(values)]
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(texts)) > 24 else {}
        axes.set_xticks(range(len(values)), texts, parse_math=False, **slant)
        axes.set_xlim(-0.5, len(values) - 0.5)
    else:
        scaled = np.log(numbers) if (is_log := calls_for_log(numbers)) else np.array(numbers)
        axes.set_xscale("log" if is_log else "linear")
        if len(numbers) <= _MOST_TICKS and all(np.diff(scaled) > np.ptp(scaled) / 10):
            axes.set_xticks(numbers, [f"{number:.4g}" for number in numbers])
            axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(key, parse_math=False)
    axes.set_ylabel(heading(metric) if metric != bare(metric) else f"test {heading(metric)}")
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _add_legend(figure: Figure, handles: Mapping[str, Any], note: str, width: float) -> None:
    """Put the legend and the note below the panels, and make the figure taller for them."""
    letters = int(14 * width)
    names = [textwrap.fill(one_line(name), letters - 8) for name in handles]
    columns = max(1, min(len(names), letters // (max(map(len, names)) + 6)))
    title = textwrap.fill(note, letters)
    legend = figure.legend(
        list(handles.values()),
        names,
        title=title,
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize="small",
        title_fontsize="small",
    )
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set_parse_math(False)
    lines = ceil(len(names) / columns) + "".join([title, *names]).count("\n")
    figure.set_figheight(figure.get_figheight() + 0.18 * (lines - 1))
