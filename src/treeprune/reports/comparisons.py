"""Tables of intervals, and of paired differences between configurations."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treeprune.errors import InputError
from treeprune.evaluation.significance import Difference, estimate_differences, estimate_means
from treeprune.evaluation.units import Units
from treeprune.reports.names import short_names
from treeprune.reports.scores import SCORED_METRICS, Scored, SharedTest, score_group
from treeprune.reports.table import Measure, Picture, Table, TableRow
from treeprune.runs.folder import Run, read_run
from treeprune.runs.groups import Group, pool

log = logging.getLogger(__name__)

_UNCOVERED = "Other training data and the choice of settings are not covered."


@dataclass(frozen=True)
class _NamedGroup(Group):
    """This is a configuration that the user chose by naming one of its runs."""

    named: Run


def find_group(run: Path, folder: Path, groups: Sequence[Group]) -> Group:
    """Find the configuration of a run under `folder`. Any other run stands alone."""
    if not run.exists() and (folder / run).exists():
        run = folder / run
    if not run.is_dir():
        fault = "is not a folder" if run.exists() else "does not exist"
        raise InputError(f"{run} {fault}. Give a run folder, which holds a summary.json.")
    for group in groups:
        for member in group.runs:
            if run.samefile(member.path):
                return _NamedGroup(group.runs, member)
    alone = read_run(run)
    return _NamedGroup((alone,), alone)


def interval_table(tests: Sequence[SharedTest]) -> Table:
    """Give each configuration's mean of each metric a 95% interval."""
    rows: list[TableRow] = []
    resampled = []
    for test in tests:
        units = _shared_units(test.systems)
        estimates = estimate_means(
            {
                (index, metric): scores
                for index, system in enumerate(test.systems)
                for metric, scores in system.scores.items()
            },
            units=units.names,
        )
        named = _named_rows(test.name, test.systems, _names(test.systems), units)
        for (index, metric), estimate in estimates.items():
            named[index][metric] = estimate
        rows += named
        resampled.append(f"{units} of {test.name}")
    systems = [system for test in tests for system in test.systems]
    return Table(
        "intervals",
        "All configurations on the test set, with 95% intervals",
        ["corpus", "system", "seeds", *SCORED_METRICS, "covers"],
        rows,
        f"In percent. {_coverage('; '.join(resampled), systems)} Two intervals can overlap though "
        "the systems differ reliably: test a pair with report's compare or baseline option.",
        Picture("f1_by_rate", "F1 against compression rate"),
    )


def comparison_table(first: Group, second: Group) -> Table:
    """Test B − A, with a row for each metric that both have.

    Two runs of one configuration are compared on their own seeds.
    """
    is_one_configuration = len(pool([*first.runs, *second.runs])) == 1
    if is_one_configuration:
        _check_same_fold(first, second)
        first, second = _with_own_seeds(first, second)
    a, b = score_group(first), score_group(second)
    _check_same_test(a, b)
    if is_one_configuration:
        names = [f"{_names([each])[0]}, {_listed_seeds(each.group)}" for each in (a, b)]
    else:
        names = _names([a, b])
    units = _shared_units([a, b])
    differences = _differences(a, [b], units)
    rows: list[TableRow] = [
        {
            "metric": metric,
            "a": Measure(float(a.scores[metric].mean()), digits=2),
            "b": Measure(float(b.scores[metric].mean()), digits=2),
            "difference": estimate,
            "covers": _covers(units, [a, b]),
        }
        for (_, metric), estimate in differences.items()
    ]
    title = (
        f"{first.title}, {_counted(len(a.references), 'test row')}. "
        f"A: {_with_seeds(names[0], a)}. B: {_with_seeds(names[1], b)}"
    )
    note = f"{_paired(len(differences))} {_coverage(str(units), [a, b])}"
    if _paths(first) == _paths(second) and first.parts.keys() == second.parts.keys():
        note = f"A and B are the same results, so every difference is 0. {note}"
    return Table("comparison", title, ["metric", "a", "b", "difference", "covers"], rows, note)


def baseline_table(group: Group, tests: Sequence[SharedTest]) -> Table:
    """Test every other configuration with the baseline's test rows against the baseline."""
    baseline = score_group(group)
    others = [each for test in tests for each in test.systems if each.group.runs != group.runs]
    systems = [system for system in others if system.references == baseline.references]
    if not systems:
        if others:
            _check_same_test(baseline, others[0])
        raise InputError(
            f"There is no other configuration to compare with {group.runs[0].path}. "
            "Report on a folder that holds more runs."
        )
    name, *names = _names([baseline, *systems])
    units = _shared_units([baseline, *systems])
    rows = _named_rows(group.title, systems, names, units, baseline)
    differences = _differences(baseline, systems, units)
    for (index, metric), estimate in differences.items():
        rows[index][f"{metric}_difference"] = estimate
    note = f"{_paired(len(differences))} {_coverage(str(units), [baseline, *systems])}"
    if skipped := len(others) - len(systems):
        note += f" Left out for having other test rows: {_counted(skipped, 'configuration')}."
    columns = [f"{metric}_difference" for metric in SCORED_METRICS]
    return Table(
        "baseline",
        f"Each configuration minus the baseline: {_with_seeds(name, baseline)}",
        ["corpus", "system", "seeds", *columns, "covers"],
        rows,
        note,
    )


def _check_same_fold(first: Group, second: Group) -> None:
    if not (isinstance(first, _NamedGroup) and isinstance(second, _NamedGroup)):
        return
    a, b = (group.named.config.get("fold", 0) for group in (first, second))
    if a != b:
        raise InputError(
            f"{first.named.path} and {second.named.path} are folds {a} and {b} of one "
            "cross-validation, so their test rows differ. Name a fold of each of two "
            "configurations, and all their folds are compared."
        )


def _paths(group: Group) -> set[Path]:
    return {run.path.resolve() for run in group.runs}


def _with_own_seeds(first: Group, second: Group) -> tuple[Group, Group]:
    """Narrow two sides of one configuration to seeds that they do not share, if there are any."""
    ours, theirs = _named_seeds(first), _named_seeds(second)
    if ours == theirs or not (ours and theirs):
        if _paths(first) == _paths(second):
            log.warning("warning: the two runs are one configuration, so every difference is 0.")
        else:
            log.warning("warning: the two runs are one configuration, with a seed on both sides.")
        return first, second
    if shared := ours & theirs:
        if len(ours) > len(theirs):
            ours, side = ours - shared, "B"
        else:
            theirs, side = theirs - shared, "A"
        log.warning(
            "warning: the two runs are one configuration and share %s, which only %s keeps.",
            _counted(len(shared), "seed"),
            side,
        )
    return _narrowed(first, ours), _narrowed(second, theirs)


def _named_seeds(group: Group) -> set[int]:
    runs = [group.named] if isinstance(group, _NamedGroup) else group.runs
    return {result.seed for run in runs for result in run.seeds if result.seed in group.parts}


def _narrowed(group: Group, seeds: set[int]) -> Group:
    """Keep only these seeds, in every fold. One trained twice is read from the named run."""
    runs = list(group.runs)
    if isinstance(group, _NamedGroup):
        other_folds = (own for own in group.folds.values() if group.named not in own)
        runs = [group.named, *(run for own in other_folds for run in own)]
    kept = (replace(run, seeds=tuple(s for s in run.seeds if s.seed in seeds)) for run in runs)
    return Group(tuple(run for run in kept if run.seeds))


def _shared_units(systems: Sequence[Scored]) -> Units:
    """Take the largest units that any knows, since an older run may not record its documents."""
    return min((system.units for system in systems), key=lambda units: units.count)


def _differences(
    base: Scored, systems: Sequence[Scored], units: Units
) -> dict[tuple[int, str], Difference]:
    return estimate_differences(
        {
            (index, metric): (base.scores[metric], scores)
            for index, system in enumerate(systems)
            for metric, scores in system.scores.items()
            if metric in base.scores
        },
        units=units.names,
    )


def _paired(count: int) -> str:
    return (
        "In points, with a 95% paired interval and a two-sided p-value. The p-values are corrected "
        f"by Holm's method for this table's {_counted(count, 'comparison')}; the intervals are not."
    )


def _coverage(units: str, systems: Sequence[Scored]) -> str:
    note = f"Resampled by the jackknife, with Student's t: seeds, and {units}."
    if _any_has_one_seed(systems):
        note += (
            " Where a system has one seed, this cannot cover seeds: it holds for that trained "
            "model, and training again may give another result."
        )
    return f"{note} {_UNCOVERED}"


def _covers(units: Units, systems: Sequence[Scored]) -> str:
    """Say what a row's intervals cover. It is a cell, since CSV has no titles or notes."""
    return f"{units.noun}s{', not' if _any_has_one_seed(systems) else ' and'} seeds"


def _any_has_one_seed(systems: Sequence[Scored]) -> bool:
    return any(len(system.group.parts) == 1 for system in systems)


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


def _named_rows(
    corpus: str, systems: Sequence[Scored], names: Sequence[str], units: Units, *against: Scored
) -> list[TableRow]:
    return [
        {
            "corpus": corpus,
            "system": name,
            "seeds": len(system.group.seeds),
            "covers": _covers(units, [system, *against]),
        }
        for system, name in zip(systems, names, strict=True)
    ]


def _listed_seeds(group: Group) -> str:
    seeds = sorted(group.parts)
    if len(seeds) == 1:
        return f"seed {seeds[0]}"
    is_range = seeds[-1] - seeds[0] == len(seeds) - 1
    return f"seeds {seeds[0]}-{seeds[-1]}" if is_range else f"seeds {'+'.join(map(str, seeds))}"


def _with_seeds(name: str, system: Scored) -> str:
    return f"{name} ({_counted(len(system.group.seeds), 'seed')})"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
