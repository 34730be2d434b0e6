"""Score any system's output file against one or several references."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from statistics import fmean

from treeprune.corpora.alignment import align
from treeprune.errors import InputError, unknown_name
from treeprune.evaluation.matching import (
    Annotator,
    Output,
    Reference,
    holds_headlines,
    match_with_method,
    read_references,
)
from treeprune.evaluation.metrics import (
    Comparison,
    find_metrics,
    sentence_metrics,
    shared_names,
    trade_off,
)
from treeprune.evaluation.rouge import HEADLINE_BYTES, ROUGE_NAMES, rouge_recall
from treeprune.evaluation.significance import estimate_means
from treeprune.evaluation.units import Units, find_units
from treeprune.files.locations import fingerprint
from treeprune.registry import METRICS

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
    "f1_at_gold_length": '"compression_at_gold_length" in every output, and a single reference',
}
_WORD_OR_MARK = re.compile(r"\w+|[^\w\s]")
_TOKENIZERS: dict[str, Callable[[str], list[str]]] = {
    "spaces": str.split,
    "words": lambda text: _WORD_OR_MARK.findall(text.lower()),
}


Metrics = dict[str, float]
Bounds = dict[str, dict[str, float | None]]
"""{metric: {"low": …, "high": …}}"""


@dataclass(frozen=True)
class Reading:
    """The scores under one way of counting a sentence's several references."""

    metrics: Metrics
    copy: Metrics
    intervals: Bounds


@dataclass(frozen=True)
class Score:
    metrics: Metrics
    """With several references, the mean over them."""
    copy: Metrics
    """The same metrics for copying the input."""
    sentences: int
    """How many of the references had an output, and were scored."""
    references: int
    signature: str
    """Scores are comparable if its first three fields are equal. The rest say how to repeat."""
    intervals: Bounds = field(default_factory=dict)
    """These 95% intervals cover the choice of test set, for the metrics that are means."""
    best_reference: Reading | None = None
    """Given if any sentence has several references."""
    resampled: str = ""
    """What the intervals take as independent, such as "31 documents"."""


def score_files(
    predictions: Path,
    references: Path,
    *more_references: Path,
    annotator: Annotator = 1,
    tokenize: str = "spaces",
    metrics: Sequence[str] = (),
    max_bytes: int = HEADLINE_BYTES,
) -> Score:
    """Score by the given metrics, or by all that the files allow. Only ROUGE cuts at max_bytes."""
    if tokenize not in _TOKENIZERS:
        raise unknown_name("tokenizer", tokenize, _TOKENIZERS)
    metrics = _spelt_out(metrics or ["rouge"] * holds_headlines(predictions))
    rouge = [name for name in metrics if name in ROUGE_NAMES]
    is_by_token = not rouge or rouge != metrics
    golds = read_references(
        references,
        *more_references,
        annotator=annotator,
        of_documents=bool(rouge),
        # An article is its own document, though its id may look like a sentence's: 2019-01-04.1.
        ids_name_documents=is_by_token,
    )
    matched, matching = match_with_method(predictions, golds)
    sentences = [_compare(gold, output, tokenize) for gold, output in matched]
    pairs = [pair for sentence in sentences for pair in sentence]
    several = len(pairs) > len(sentences)
    if is_by_token and tokenize == "spaces":
        _warn_if_untokenised(pairs)
    if is_by_token and not several:
        _warn_if_not_at_gold_length(pairs)
    more = find_metrics({name: {} for name in metrics if name in METRICS.plugins()})
    system = [[sentence_metrics(pair, more) for pair in sentence] for sentence in sentences]
    copy = [[sentence_metrics(_copied(pair), more) for pair in sentence] for sentence in sentences]
    sources = [gold.source for gold, _ in matched]
    signature = _signature(sentences, tokenize, annotator, matching)
    if rouge:
        _add_rouge(
            system, [output.headline or output.text for _, output in matched], matched, max_bytes
        )
        _add_rouge(copy, sources, matched, max_bytes)
        signature += f"|rouge:recall,stems,{max_bytes or 'all'}-bytes"
    units = find_units([gold for gold, _ in matched])
    if not is_by_token:
        units = replace(units, noun="document")
    mean = _reading(system, copy, units, _mean, metrics)
    return Score(
        metrics=mean.metrics,
        copy=mean.copy,
        sentences=len(sentences),
        references=len(golds),
        signature=signature,
        intervals=mean.intervals,
        best_reference=_reading(system, copy, units, _best, metrics) if several else None,
        resampled=str(units),
    )


def _spelt_out(metrics: Sequence[str]) -> list[str]:
    names = [re.sub(r"^rouge-?(?=[12l]$)", "rouge_", name) for name in metrics]
    for name in names:
        if name not in (choices := (*METRIC_NAMES, "rouge", *ROUGE_NAMES, *METRICS.plugins())):
            raise unknown_name("metric", name, choices)
    return [each for name in names for each in (ROUGE_NAMES if name == "rouge" else [name])]


def _add_rouge(
    rows: Sequence[Sequence[Metrics]],
    texts: Sequence[str],
    matched: Sequence[tuple[Reference, Output]],
    max_bytes: int,
) -> None:
    for own, text, (gold, _) in zip(rows, texts, matched, strict=True):
        for row, reference in zip(own, gold.texts, strict=True):
            row.update(rouge_recall(text, reference, max_bytes or len(text.encode())))


def _compare(gold: Reference, output: Output, tokenize: str) -> list[Comparison]:
    """Set an output beside each of its references."""

    def tokens(text: str) -> list[str]:
        # An accented letter is the same word whether it was saved as one code point or two.
        return _TOKENIZERS[tokenize](unicodedata.normalize("NFC", text))

    source, kept = tokens(gold.source), tokens(output.text)
    keep = align(source, kept)
    # It was cut to one reference's length, and says nothing at the others'.
    fitted = None if gold.others or output.at_gold_length is None else tokens(output.at_gold_length)
    return [
        Comparison(source, reference, kept, align(source, reference), keep, fitted)
        for reference in map(tokens, gold.texts)
    ]


def _reading(
    system: Sequence[Sequence[Metrics]],
    copy: Sequence[Sequence[Metrics]],
    units: Units,
    combine: Callable[[Sequence[Metrics]], Metrics],
    wanted: Sequence[str],
) -> Reading:
    """system and copy are [sentences][references]; `combine` makes one row of a sentence's."""
    rows = [combine(each) for each in system]
    ours, copied = _with_t(_mean(rows)), _with_t(_mean([combine(each) for each in copy]))
    names = _shown(wanted, ours)
    columns = {name: [row[name] for row in rows] for name in names if name != "t"}
    estimates = estimate_means(columns, units=units.names)
    return Reading(
        metrics={name: ours[name] for name in names},
        copy={name: copied[name] for name in names if name in copied},
        intervals={name: {"low": each.low, "high": each.high} for name, each in estimates.items()},
    )


def _mean(rows: Sequence[Metrics]) -> Metrics:
    return {name: fmean([row[name] for row in rows]) for name in shared_names(rows)}


def _best(rows: Sequence[Metrics]) -> Metrics:
    """Each metric takes its own best reference. A rate has no best, so it follows F1's."""
    closest = max(rows, key=lambda row: (row["f1"], row["gold_compression_rate"]))
    best = {name: max(row[name] for row in rows) for name in shared_names(rows)}
    return best | {"gold_compression_rate": closest["gold_compression_rate"]}


def _with_t(means: Metrics) -> Metrics:
    return means | {"t": trade_off(means["accuracy"], means["compression_rate"])}


def _signature(
    sentences: Sequence[Sequence[Comparison]], tokenize: str, annotator: Annotator, matching: str
) -> str:
    # Sorted, because the order of a sentence's references changes no score.
    gold = [[each[0].source, *sorted(list(pair.reference) for pair in each)] for each in sentences]
    fewest, most = min(map(len, sentences)), max(map(len, sentences))
    fields = {
        "sentences": len(sentences),
        "tokenize": tokenize,
        "references": fingerprint(gold)[:12],
        "nrefs": most if fewest == most else f"{fewest}-{most}",
        "annotator": annotator,
        "match": matching,
        "version": metadata.version("treeprune"),
    }
    return "|".join(f"{name}:{value}" for name, value in fields.items())


def _copied(pair: Comparison) -> Comparison:
    everything = [True] * len(pair.source)
    return replace(pair, output=pair.source, output_keep=everything, output_at_gold_length=None)


def _shown(wanted: Sequence[str], available: dict[str, float]) -> list[str]:
    for name in wanted:
        if name not in available:
            need = _NEEDS.get(name, "a value for every sentence")
            raise InputError(f"{name} needs {need}. Leave it out of --metrics.")
    names = list(wanted) or [name for name in METRIC_NAMES if name in available]
    # F1 rewards keeping everything, so it is never shown without the rate.
    return [*names, "compression_rate"] if "f1" in names else names


def _warn_if_untokenised(pairs: Sequence[Comparison]) -> None:
    references = sum(pair.reference_keep is None for pair in pairs)
    outputs = sum(pair.output_keep is None for pair in pairs)
    strays, what = max((references, "references"), (outputs, "outputs"))
    if strays > len(pairs) / 10:
        log.warning(
            "warning: %d%% of the %s are not their source with words deleted. Check that the files "
            "belong together; if the text is not tokenised, pass --tokenize words. For headlines, "
            "pass --metrics rouge.",
            100 * strays // len(pairs),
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
