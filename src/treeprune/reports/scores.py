"""Each configuration's score on each test sentence, and which configurations share a test set."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from treeprune.errors import InputError
from treeprune.evaluation.matching import Reference, match_outputs, read_references
from treeprune.evaluation.metrics import Comparison, bag_f1, sentence_metrics
from treeprune.evaluation.significance import Doubles
from treeprune.evaluation.units import Units, find_units
from treeprune.reports.results import CorpusGroups
from treeprune.runs.folder import PREDICTIONS, REFERENCES, seed_folder
from treeprune.runs.groups import Group

SCORED_METRICS = ("accuracy", "f1", "f1_at_gold_length", "compression_rate")
_REMEMBERED_OUTPUTS = 100_000

References = tuple[Reference, ...]


@dataclass(frozen=True)
class Scored:
    group: Group
    references: References
    """In order of id, so that equal test sets are equal here."""
    scores: dict[str, Doubles]
    """By metric, each seed's score on each row: [seeds, rows]."""
    units: Units


@dataclass(frozen=True)
class SharedTest:
    """Configurations that were tested on the same rows, whatever they were trained on."""

    name: str
    corpus: CorpusGroups
    """The first of their corpora, for its trivial baselines."""
    systems: list[Scored]


def score_group(group: Group) -> Scored:
    return _Scorer().score(group)


def score_corpora(
    corpora: Sequence[CorpusGroups], on_error: Callable[[InputError], None]
) -> list[SharedTest]:
    """Score every group that has its predictions, and gather those of one title and test set."""
    scorer = _Scorer()
    found: dict[tuple[str, References], tuple[CorpusGroups, list[Scored]]] = {}
    for corpus in corpora:
        for group in corpus.groups:
            try:
                scored = scorer.score(group)
            except InputError as error:
                on_error(error)
                continue
            key = group.title, scored.references
            found.setdefault(key, (corpus, []))[1].append(scored)
    titles = Counter(title for title, _ in found)
    return [
        SharedTest(title if titles[title] == 1 else corpus.name, corpus, systems)
        for (title, _), (corpus, systems) in found.items()
    ]


class _Scorer:
    """Seeds and configurations often agree on an output, so each is measured once."""

    def __init__(self) -> None:
        self._known: dict[References, References] = {}
        self._free = lru_cache(_REMEMBERED_OUTPUTS)(_free_scores)
        self._at_gold_length = lru_cache(_REMEMBERED_OUTPUTS)(_f1)

    def score(self, group: Group) -> Scored:
        by_fold = [read_references(runs[0].path / REFERENCES) for runs in group.folds.values()]
        references = tuple(sorted((row for own in by_fold for row in own), key=lambda row: row.id))
        units = find_units(references)
        references = self._known.setdefault(references, references)
        seeds = [
            self._seed([run.path for run, _ in own], seed, references)
            for seed, own in group.parts.items()
        ]
        tables = np.moveaxis(np.array(seeds), -1, 0)
        scores = {
            name: table
            for name, table in zip(SCORED_METRICS, tables, strict=True)
            if not np.isnan(table).any()
        }
        return Scored(group, references, scores, units)

    def _seed(self, runs: Sequence[Path], seed: int, references: References) -> Doubles:
        """[sentences, metrics], with NaN where the outputs do not allow a metric."""
        paths = [seed_folder(run, seed) / PREDICTIONS for run in runs]
        pairs = sorted(
            (pair for path in paths for pair in match_outputs(path, references)),
            key=lambda pair: pair[0].id,
        )
        path = paths[0]
        if len(pairs) < len(references):
            raise InputError(
                f"{path} is damaged: it has {len(pairs)} of the {len(references)} test rows. "
                "Restore the file, or delete this run's folder and train it again."
            )
        rows = []
        for gold, output in pairs:
            accuracy, f1, rate = self._free(gold.source, gold.text, output.text)
            fitted = output.at_gold_length
            at_gold_length = np.nan if fitted is None else self._at_gold_length(gold.text, fitted)
            rows.append((accuracy, f1, at_gold_length, rate))
        return np.array(rows)


def _free_scores(source: str, reference: str, output: str) -> tuple[float, float, float]:
    metrics = sentence_metrics(Comparison(source.split(), reference.split(), output.split()))
    return metrics["accuracy"], metrics["f1"], metrics["compression_rate"]


def _f1(reference: str, output: str) -> float:
    return bag_f1(output.split(), reference.split())
