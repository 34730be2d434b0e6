"""Pool the folds of a cross-validation. Every sentence counts once, whatever its fold's size."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from treeprune.evaluation.metrics import shared_names, trade_off
from treeprune.runs.folder import Baselines, CorpusFacts, Metrics, Run, SeedResult


def pooled_result(folds: Sequence[tuple[Run, SeedResult]]) -> SeedResult:
    """Pool one seed's results. Its history is that of the first fold."""
    runs, results = zip(*folds, strict=True)
    if len(folds) == 1:
        return folds[0][1]
    validation = _pooled([result.validation for result in results], runs, "validation")
    test = _pooled([result.test for result in results], runs, "test")
    points = zip(*(result.rate_curve for result in results), strict=False)
    curve = [_pooled(own, runs, "test") | {"threshold": own[0]["threshold"]} for own in points]
    return replace(folds[0][1], validation=validation, test=test, rate_curve=curve)


def pooled_baselines(runs: Sequence[Run]) -> Baselines:
    """Pool the trivial baselines, given one run of each fold."""
    if len(runs) == 1:
        return runs[0].baselines
    return {
        name: {s: _pooled([run.baselines[name][s] for run in runs], runs, s) for s in splits}
        for name, splits in runs[0].baselines.items()
    }


def pooled_facts(folds: Sequence[CorpusFacts]) -> CorpusFacts:
    """Add up the folds' test sentences. Their other counts overlap, so those are averaged."""
    if len(folds) == 1:
        return folds[0]
    tested = [fold.sentences["test"] for fold in folds]
    sentences = {s: round(fmean(fold.sentences[s] for fold in folds)) for s in folds[0].sentences}
    return replace(
        folds[0],
        sentences=sentences | {"test": sum(tested)},
        tags=round(fmean(fold.tags for fold in folds)),
        words=round(fmean(fold.words for fold in folds)),
        vector_size=round(fmean(fold.vector_size for fold in folds)),
        unknown_word_share=fmean([fold.unknown_word_share for fold in folds], tested),
    )


def _pooled(rows: Sequence[Metrics], runs: Sequence[Run], split: str) -> Metrics:
    sizes = [run.corpus.sentences[split] for run in runs]
    means = {name: fmean([row[name] for row in rows], sizes) for name in shared_names(rows)}
    if "t" in means:
        means["t"] = trade_off(means["accuracy"], means["compression_rate"])
    return means
