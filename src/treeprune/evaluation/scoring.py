"""Score any system's output file against a corpus file."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treeprune.corpora.alignment import align
from treeprune.evaluation.matching import Output, Reference, match_outputs, read_references
from treeprune.evaluation.metrics import Comparison, corpus_metrics
from treeprune.files.errors import InputError, unknown_name
from treeprune.files.locations import fingerprint

log = logging.getLogger(__name__)

METRIC_NAMES = (
    "accuracy",
    "ssa",
    "label_accuracy",
    "f1",
    "f1_at_gold_length",
    "compression_rate",
    "gold_compression_rate",
    "t",
)
_NEEDS = {
    "label_accuracy": "every output and reference to be its source with words deleted",
    "f1_at_gold_length": '"compression_at_gold_length" in every row of the outputs',
}
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")
_TOKENIZERS: dict[str, Callable[[str], list[str]]] = {
    "spaces": str.split,
    "words": lambda text: _WORD_OR_MARK.findall(text.lower()),
}


@dataclass(frozen=True)
class Score:
    metrics: dict[str, float]
    copy: dict[str, float]
    """The same metrics for copying the input."""
    sentences: int
    """How many of the references had an output, and were scored."""
    references: int
    signature: str
    """Scores are comparable if their signatures are equal."""


def score_files(
    predictions: Path,
    references: Path,
    *,
    annotator: int = 1,
    tokenize: str = "spaces",
    metrics: Sequence[str] = (),
) -> Score:
    """Score by the given metrics, or by all that the files allow."""
    if tokenize not in _TOKENIZERS:
        raise unknown_name("tokenizer", tokenize, _TOKENIZERS)
    for name in metrics:
        if name not in METRIC_NAMES:
            raise unknown_name("metric", name, METRIC_NAMES)
    golds = read_references(references, annotator=annotator)
    matched = match_outputs(predictions, golds)
    pairs = [_compare(gold, output, tokenize) for gold, output in matched]
    if tokenize == "spaces":
        _warn_if_untokenised(pairs)
    _warn_if_not_at_gold_length(pairs)
    system, copy = corpus_metrics(pairs), corpus_metrics([_copied(pair) for pair in pairs])
    names = _shown(metrics, system)
    checksum = fingerprint([[pair.source, pair.reference] for pair in pairs])[:12]
    return Score(
        metrics={name: system[name] for name in names},
        copy={name: copy[name] for name in names if name in copy},
        sentences=len(pairs),
        references=len(golds),
        signature=f"sentences:{len(pairs)}|tokenize:{tokenize}|references:{checksum}",
    )


def score_as_text(score: Score) -> str:
    lines = [f"{'metric':<21}  {'system':>8}  {'copy the input':>14}"]
    for name, value in score.metrics.items():
        digits = 4 if name == "t" else 2
        copy = f"{score.copy[name]:.{digits}f}" if name in score.copy else ""
        lines.append(f"{name:<21}  {value:>8.{digits}f}  {copy:>14}".rstrip())
    lines.append("")
    if score.sentences < score.references:
        lines.append(
            f"Scored on the {score.sentences} of {score.references} references that have an output."
        )
    return "\n".join([*lines, score.signature])


def _compare(gold: Reference, output: Output, tokenize: str) -> Comparison:
    def tokens(text: str) -> list[str]:
        # An accented letter is the same word whether it was saved as one code point or two.
        return _TOKENIZERS[tokenize](unicodedata.normalize("NFC", text))

    source, reference, kept = tokens(gold.source), tokens(gold.text), tokens(output.text)
    at_gold_length = None if output.at_gold_length is None else tokens(output.at_gold_length)
    return Comparison(
        source, reference, kept, align(source, reference), align(source, kept), at_gold_length
    )


def _copied(pair: Comparison) -> Comparison:
    everything = [True] * len(pair.source)
    return replace(pair, output=pair.source, output_keep=everything, output_at_gold_length=None)


def _shown(wanted: Sequence[str], available: dict[str, float]) -> list[str]:
    for name in wanted:
        if name not in available:
            raise InputError(f"{name} needs {_NEEDS[name]}. Leave it out of --metrics.")
    names = list(wanted) or [name for name in METRIC_NAMES if name in available]
    # F1 rewards keeping everything, so it is never shown without the rate.
    return [*names, "compression_rate"] if "f1" in names else names


def _warn_if_untokenised(pairs: Sequence[Comparison]) -> None:
    references = sum(pair.reference_keep is None for pair in pairs)
    outputs = sum(pair.output_keep is None for pair in pairs)
    strays, what = max((references, "references"), (outputs, "outputs"))
    if strays > len(pairs) / 10:
        log.warning(
            "warning: %d of %d %s are not their source with words deleted. Check that the files "
            "belong together; if the text is not tokenised, pass --tokenize words.",
            strays,
            len(pairs),
            what,
        )


def _warn_if_not_at_gold_length(pairs: Sequence[Comparison]) -> None:
    wrong = sum(
        pair.output_at_gold_length is not None
        and len(pair.output_at_gold_length) != len(pair.reference)
        for pair in pairs
    )
    if wrong:
        log.warning(
            'warning: in %d of %d rows "compression_at_gold_length" is not as long as the '
            "reference, so f1_at_gold_length is not at equal length. "
            "Check --annotator and --tokenize.",
            wrong,
            len(pairs),
        )
