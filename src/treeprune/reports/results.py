"""Lay a sweep's groups out by corpus, and tabulate all of them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from treeprune.reports.names import (
    LEADING_SETTINGS,
    all_labelled,
    competes,
    differing_keys,
    label,
    setting_cell,
    setting_values,
)
from treeprune.reports.table import Measure, Table, TableRow
from treeprune.runs.folder import Metrics, SeedResult, spread
from treeprune.runs.groups import Group

TEST_COLUMNS = ("accuracy", "ssa", "compression_rate", "f1", "f1_at_gold_length")
BASELINE_NAMES = {"copy": "copy the input", "first_words": "first words"}
_DATA_KEYS = ("trained_on", "train_share")
LEGEND = (
    "In percent; ± is the deviation over seeds. "
    "F1@gold: F1 when keeping as many tokens as the reference."
)


@dataclass(frozen=True)
class CorpusGroups:
    """The groups that were trained and tested on the same sentences."""

    name: str
    groups: tuple[Group, ...]

    def baselines(self, split: str) -> dict[str, Metrics]:
        # "First words" takes its rate from the training set, so a whole one is preferred.
        found = next(filter(competes, self.groups), self.groups[0]).baselines
        return {
            title: found[name][split]
            for name, title in BASELINE_NAMES.items()
            if found.get(name, {}).get(split)
        }


def by_corpus(groups: Iterable[Group]) -> list[CorpusGroups]:
    """Corpora that share a title but not their data are told apart by their checksums."""
    found: dict[tuple[str, str], list[Group]] = {}
    for group in sorted(groups, key=_order):
        run = group.runs[0]
        found.setdefault((group.title, run.data_checksum), []).append(group)
    titles = Counter(title for title, _ in found)
    return [
        CorpusGroups(title if titles[title] == 1 else f"{title} ({checksum[:8]})", tuple(same))
        for (title, checksum), same in found.items()
    ]


def differing_settings(corpora: Sequence[CorpusGroups]) -> list[str]:
    """The keys that differ, less those that only say which corpus it is.

    Labels come first, and stand in for all the keys of a corpus whose groups they tell apart.
    """
    has_labels = any(label(group) for corpus in corpora for group in corpus.groups)
    is_moved = any("trained_on" in g.settings for corpus in corpora for g in corpus.groups)
    corpora = [corpus for corpus in corpora if not all_labelled(corpus.groups)]
    everywhere = differing_keys([group for corpus in corpora for group in corpus.groups])
    within_a_corpus = {key for corpus in corpora for key in differing_keys(corpus.groups)}
    keys = [
        key
        for key in dict.fromkeys(["label"] * has_labels + ["trained_on"] * is_moved + everywhere)
        if key.split(".")[0] not in ("corpus", "annotator", "folds") or key in within_a_corpus
    ]
    leading = [key for key in LEADING_SETTINGS if key in keys]
    # The `corpus` column holds the title, so the config's corpus name cannot have that column.
    return leading + [key for key in keys if key not in (*leading, "corpus")]


def setting_cells(group: Group, keys: Iterable[str]) -> TableRow:
    settings = setting_values(group)
    return {key: setting_cell(settings[key]) for key in keys if key in settings}


def measures(seeds: Sequence[SeedResult], split: str) -> TableRow:
    return {
        name: Measure(value["mean"], value["std"] if len(seeds) > 1 else None, _digits(name))
        for name, value in spread(seeds, split).items()
    }


def single_measures(metrics: Metrics) -> TableRow:
    return {name: Measure(value, digits=_digits(name)) for name, value in metrics.items()}


def on_validation(cells: TableRow, metric: str) -> TableRow:
    """Name one validation figure. An evaluation on a lone test file has none."""
    return {f"validation_{metric}": cells[metric]} if metric in cells else {}


def result_rows(corpus: CorpusGroups, keys: Sequence[str]) -> list[TableRow]:
    """A row for each group, then the trivial baselines, named in the `model` column."""
    rows: list[TableRow] = [
        measures(group.seeds, "test")
        | setting_cells(group, keys)
        | {"seeds": len(group.seeds)}
        | on_validation(measures(group.seeds, "validation"), "t")
        for group in corpus.groups
    ]
    validation = corpus.baselines("validation")
    for name, metrics in corpus.baselines("test").items():
        t = on_validation(single_measures(validation.get(name, {})), "t")
        rows.append(single_measures(metrics) | {"model": name} | t)
    return [row | {"corpus": corpus.name} for row in rows]


def test_columns(corpora: Sequence[CorpusGroups]) -> list[str]:
    """Our usual metrics come first, and then those of plugins."""
    runs = (group.runs[0] for corpus in corpora for group in corpus.groups)
    return [*TEST_COLUMNS, *dict.fromkeys(m for run in runs for m in run.config.get("metrics", ()))]


def results_table(corpora: Sequence[CorpusGroups]) -> Table:
    keys = list(dict.fromkeys(["model", *differing_settings(corpora)]))
    return Table(
        "results",
        "All configurations: t on validation, the rest on the test set",
        ["corpus", *keys, "seeds", "validation_t", *test_columns(corpora), "gold_compression_rate"],
        [row for corpus in corpora for row in result_rows(corpus, keys)],
        LEGEND,
    )


def _order(group: Group) -> tuple[bool, str, list[tuple[float, str]]]:
    """The paper's order of corpora, then by settings, with numbers in numeric order."""
    settings, title = group.settings, group.title
    keys = [key for key in (*LEADING_SETTINGS, *sorted(settings)) if key != "label"]
    keys = [key for key in keys if key not in _DATA_KEYS]
    values = [
        *map(settings.get, keys),
        settings.get("trained_on", ""),
        settings.get("train_share", 1),
    ]
    ranks = [(value if isinstance(value, int | float) else 0, str(value)) for value in values]
    return title != "CLWritten", title, ranks


def _digits(metric: str) -> int:
    return 3 if metric == "t" else 1
