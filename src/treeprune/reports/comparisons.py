"""Tables of intervals, and of paired differences between configurations."""

import logging
from collections.abc import Sequence
from pathlib import Path

from treeprune.errors import InputError
from treeprune.evaluation.significance import Estimate, estimate_differences, estimate_means
from treeprune.reports.names import short_names
from treeprune.reports.scores import SCORED_METRICS, Scored, SharedTest, score_group
from treeprune.reports.table import Measure, Picture, Table, TableRow
from treeprune.runs.folder import read_run
from treeprune.runs.groups import Group

log = logging.getLogger(__name__)

_COVERAGE = (
    "A sentence's score is its mean over the seeds, and sentences are resampled. So this covers "
    "the choice of test sentences, taken as independent; it does not cover other seeds, other "
    "training data or the choice of settings."
)
_PAIRED = (
    "In points, with a 95% paired bootstrap interval and a two-sided paired permutation p-value."
)


def find_group(run: Path, folder: Path, groups: Sequence[Group]) -> Group:
    """The configuration that a run under `folder` belongs to. Any other run stands alone."""
    if not run.exists() and (folder / run).exists():
        run = folder / run
    if not run.is_dir():
        fault = "is not a folder" if run.exists() else "does not exist"
        raise InputError(f"{run} {fault}. Give a run folder, which holds a summary.json.")
    for group in groups:
        if any(run.samefile(member.path) for member in group.runs):
            return group
    return Group((read_run(run),))


def interval_table(tests: Sequence[SharedTest]) -> Table:
    rows: list[TableRow] = []
    for test in tests:
        estimates = estimate_means(
            {
                (index, metric): scores
                for index, system in enumerate(test.systems)
                for metric, scores in system.scores.items()
            },
            sentences=test.systems[0].sources,
        )
        named = _named_rows(test.name, test.systems, _names(test.systems))
        for (index, metric), estimate in estimates.items():
            named[index][metric] = estimate
        rows += named
    return Table(
        "intervals",
        "All configurations on the test set, with 95% intervals",
        ["corpus", "system", "seeds", *SCORED_METRICS],
        rows,
        f"In percent, by the percentile bootstrap. {_COVERAGE} Two intervals can overlap though "
        "the systems differ reliably: test a pair with report's compare or baseline option.",
        Picture("f1_by_rate", "F1 against compression rate"),
    )


def comparison_table(first: Group, second: Group) -> Table:
    """B − A, with a row for each metric that both have."""
    a, b = score_group(first), score_group(second)
    _check_same_test(a, b)
    if first == second:
        log.warning("warning: the two runs are one configuration, so every difference is 0.")
        names = _names([a]) * 2
    else:
        names = _names([a, b])
    rows: list[TableRow] = [
        {
            "metric": metric,
            "a": Measure(float(a.scores[metric].mean()), digits=2),
            "b": Measure(float(b.scores[metric].mean()), digits=2),
            "difference": estimate,
        }
        for (_, metric), estimate in _differences(a, [b]).items()
    ]
    title = (
        f"{first.title}, {_counted(len(a.references), 'test row')}. "
        f"A: {_with_seeds(names[0], a)}. B: {_with_seeds(names[1], b)}"
    )
    columns = ["metric", "a", "b", "difference"]
    return Table("comparison", title, columns, rows, f"{_PAIRED} {_COVERAGE}")


def baseline_table(group: Group, tests: Sequence[SharedTest]) -> Table:
    """Every other configuration with the baseline's test rows, minus the baseline."""
    baseline = score_group(group)
    others = [system for test in tests for system in test.systems if system.group != group]
    systems = [system for system in others if system.references == baseline.references]
    if not systems:
        if others:
            _check_same_test(baseline, others[0])
        raise InputError(
            f"There is no other configuration to compare with {group.runs[0].path}. "
            "Report on a folder that holds more runs."
        )
    name, *names = _names([baseline, *systems])
    rows = _named_rows(group.title, systems, names)
    for (index, metric), estimate in _differences(baseline, systems).items():
        rows[index][f"{metric}_difference"] = estimate
    note = f"{_PAIRED} The p-values are not corrected for making many comparisons. {_COVERAGE}"
    if skipped := len(others) - len(systems):
        note += f" Left out for having other test rows: {_counted(skipped, 'configuration')}."
    return Table(
        "baseline",
        f"Each configuration minus the baseline: {_with_seeds(name, baseline)}",
        ["corpus", "system", "seeds", *(f"{metric}_difference" for metric in SCORED_METRICS)],
        rows,
        note,
    )


def _differences(base: Scored, systems: Sequence[Scored]) -> dict[tuple[int, str], Estimate]:
    return estimate_differences(
        {
            (index, metric): scores - base.scores[metric]
            for index, system in enumerate(systems)
            for metric, scores in system.scores.items()
            if metric in base.scores
        },
        sentences=base.sources,
    )


def _check_same_test(a: Scored, b: Scored) -> None:
    if a.references == b.references:
        return
    ours, theirs = ({row.id: row for row in each.references} for each in (a, b))
    if lone := ours.keys() ^ theirs.keys():
        fault = f'only one has the id "{min(lone)}"'
    else:
        name = next(name for name in ours if ours[name] != theirs[name])
        part = "reference" if ours[name].source == theirs[name].source else "sentence"
        fault = f'the {part} with the id "{name}" differs'
    raise InputError(
        f"{a.group.runs[0].path} and {b.group.runs[0].path} were not tested on the same rows: "
        f"{fault}. Compare runs of the same test set, annotator and tokens."
    )


def _names(systems: Sequence[Scored]) -> list[str]:
    return short_names([system.group for system in systems])


def _named_rows(corpus: str, systems: Sequence[Scored], names: Sequence[str]) -> list[TableRow]:
    return [
        {"corpus": corpus, "system": name, "seeds": len(system.group.seeds)}
        for system, name in zip(systems, names, strict=True)
    ]


def _with_seeds(name: str, system: Scored) -> str:
    return f"{name} ({_counted(len(system.group.seeds), 'seed')})"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
