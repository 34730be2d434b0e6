"""Fill the page's template.

All figures are worked out here. The page's script only lists the sentences and draws their trees,
when they are asked for.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

import numpy as np
from jinja2 import Environment
from numpy.typing import NDArray

from treeprune.compression import layout
from treeprune.files.templates import html_templates
from treeprune.reports.error_analysis.breakdowns import (
    Breakdown,
    breakdowns,
    seed_disagreement,
    tally,
)
from treeprune.reports.error_analysis.calibration import BINS, calibration
from treeprune.reports.error_analysis.evidence import Choices, Evidence
from treeprune.runs.groups import Group

_RANKING_MODELS = ("noisy_channel", "tree_kernel")


def render(evidence: Evidence) -> str:
    tables, first = breakdowns(evidence), evidence.choices[0].run
    sizes = {"box": layout.BOX_HEIGHT, "row": layout.ROW_HEIGHT}
    fonts = {"word": layout.WORD_SIZE, "tag": layout.TAG_SIZE}
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=Group((first,)).title,
            # Only runs on documents have this baseline.
            item="document" if "derived" in first.baselines else "sentence",
            count=len(evidence.sentences),
            copy=first.baselines["copy"]["test"],
            trees_from=evidence.trees_from,
            runs=[_run(evidence, *own) for own in zip(evidence.choices, "AB", strict=False)],
            total=tally(evidence, "All words", evidence.words),
            tables=tables,
            bins=BINS,
            data={
                "sizes": sizes | fonts,
                "sentences": list(_sentences(evidence)),
                "errors": _shown_errors(evidence, tables),
            },
        )
    )


@cache
def _templates() -> Environment:
    environment = html_templates("treeprune.reports.error_analysis")
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _run(evidence: Evidence, choices: Choices, letter: str) -> dict[str, object]:
    run, words = choices.run, evidence.words
    group = Group((run,))
    settings = group.settings
    return {
        "letter": letter,
        "name": choices.name,
        "folder": run.path.resolve().name,
        "parser": run.parser,
        "seeds": len(run.seeds),
        "shown": run.seeds[choices.shown],
        "test": group.spread("test"),
        "calibration": calibration(choices.probabilities, evidence.reference[words]),
        "seed_disagreement": seed_disagreement(choices.kept[:, words]),
        "replaces_words": settings.get("head") == "vectorial",
        "only_ranks": settings.get("head") == "vectorial"
        or settings.get("model") in _RANKING_MODELS,
        "is_shifted": any(result.tuned_threshold is not None for result in run.seeds),
    }


def _sentences(evidence: Evidence) -> Iterator[dict[str, object]]:
    first_words = accumulate((len(row.keep) for row in evidence.sentences), initial=0)
    for row, start, first in zip(evidence.sentences, evidence.starts, first_words, strict=False):
        nodes, words = slice(start, start + len(row.tree)), slice(first, first + len(row.keep))
        placed = layout.lay_out(row.tree)
        labels = zip(placed.boxes, row.tree.labels, strict=True)
        yield {
            "id": row.id,
            "start": start,
            "labels": row.tree.labels,
            "shortened": {n: box.label for n, (box, own) in enumerate(labels) if box.label != own},
            "parents": row.tree.parents,
            "boxes": [(box.x, box.y, box.width) for box in placed.boxes],
            "size": (placed.width, placed.height),
            "reference": _digits(evidence.reference[nodes]),
            "kept": [_digits(own.kept[own.shown, nodes]) for own in evidence.choices],
            "probabilities": [
                own.probabilities[own.shown, words].round(3).tolist() for own in evidence.choices
            ],
        }


def _shown_errors(evidence: Evidence, tables: Sequence[Breakdown]) -> list[list[list[int]]]:
    """List, for each row of each table, its nodes that a shown seed gets wrong."""
    shown = np.array([own.kept[own.shown] for own in evidence.choices])
    wrong = (shown != evidence.reference).any(axis=0)
    return [[row.nodes[wrong[row.nodes]].tolist() for row in table.rows] for table in tables]


def _digits(choices: NDArray[np.bool_]) -> str:
    return "".join("01"[choice] for choice in choices.tolist())
