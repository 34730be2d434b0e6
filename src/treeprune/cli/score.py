"""`treeprune score`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from treeprune.errors import unknown_name

_FORMATS = ("text", "json")


def score(
    predictions: Annotated[
        Path, typer.Argument(help='JSON Lines with "id" and "compression", or one output a line.')
    ],
    references: Annotated[
        Path, typer.Argument(help='JSON Lines with "id", "text" and "summaries".')
    ],
    more_references: Annotated[
        list[Path] | None,
        typer.Argument(help="Other references for the same sentences: rows, or one a line."),
    ] = None,
    annotator: Annotated[
        str,
        typer.Option(
            metavar="N|all",
            help="Which summary, from 1, or all. CLSpoken's are numbered as in the paper.",
        ),
    ] = "1",
    tokenize: Annotated[
        str, typer.Option(help="spaces, or words: lower-cased words and punctuation marks.")
    ] = "spaces",
    metrics: Annotated[
        list[str] | None,
        typer.Option(help="Which to show, such as accuracy,f1 or rouge. Default: all but ROUGE."),
    ] = None,
    max_bytes: Annotated[
        int, typer.Option(min=0, help="ROUGE cuts each output here; 0 leaves it whole.")
    ] = 75,
    format: Annotated[str, typer.Option(help="text or json.")] = "text",
) -> None:
    """Score any system's compressions, beside the score for copying the input."""
    from treeprune.evaluation.matching import parse_annotator
    from treeprune.evaluation.score_text import score_as_text
    from treeprune.evaluation.scoring import score_files

    if format not in _FORMATS:
        raise unknown_name("format", format, _FORMATS)
    result = score_files(
        predictions.expanduser(),
        references.expanduser(),
        *(path.expanduser() for path in more_references or []),
        annotator=parse_annotator(annotator),
        tokenize=tokenize,
        max_bytes=max_bytes,
        metrics=" ".join(metrics or []).replace(",", " ").lower().split(),
    )
    typer.echo(json.dumps(asdict(result), indent=2) if format == "json" else score_as_text(result))
