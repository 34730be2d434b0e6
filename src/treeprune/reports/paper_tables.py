"""Tables I to V of Bacciu and Bruno (2018) from our runs, beside the figures quoted from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import Any

from treeprune.evaluation.metrics import shared_names
from treeprune.files.locations import packaged
from treeprune.files.records import read_json
from treeprune.reports.names import PAPER_MODEL, additions, competes, label
from treeprune.reports.results import (
    LEGEND,
    TEST_COLUMNS,
    CorpusGroups,
    differing_settings,
    measures,
    setting_cells,
    single_measures,
)
from treeprune.reports.table import Measure, Table, TableRow
from treeprune.runs.folder import Metrics, SeedResult
from treeprune.runs.groups import Group, select, select_with_evidence

_ANNOTATORS = ("CLSpoken1", "CLSpoken2", "CLSpoken3")
_SPOKEN_MEAN = "CLSpoken (mean)"
_TEST_COLUMNS = ("seeds", *TEST_COLUMNS, "gold_compression_rate")


def paper_tables(corpora: Sequence[CorpusGroups]) -> list[Table]:
    """The tables that these runs have rows for."""
    corpora = competitors(corpora)
    tables = [
        _inputs(corpora),
        _validation(corpora, name="table_2", numeral="II", head="binary"),
        _validation(corpora, name="table_3", numeral="III", head="vectorial"),
        _test(corpora),
        _comparison(corpora),
    ]
    return [table for table in tables if table.rows]


def competitors(corpora: Sequence[CorpusGroups]) -> list[CorpusGroups]:
    """Leave out smaller shares of the training set, and models trained on another corpus."""
    kept = (replace(corpus, groups=tuple(filter(competes, corpus.groups))) for corpus in corpora)
    return [corpus for corpus in kept if corpus.groups]


def featured(groups: Sequence[Group]) -> Group:
    """Select as the paper does, among binary TD-TreeLSTMs, or else among what there is."""
    candidates = _the_papers(groups) or _having(groups, "model", PAPER_MODEL) or groups
    return select(_having(candidates, "head", "binary") or candidates)


def _inputs(corpora: Sequence[CorpusGroups]) -> Table:
    rows: list[TableRow] = []
    for corpus in corpora:
        facts = featured(corpus.groups).facts
        ours: TableRow = {
            "corpus": corpus.name,
            "system": "ours",
            **{split: count for split, count in facts.sentences.items() if count},
        }
        # A pretrained encoder has no vocabulary of ours.
        if facts.tags:
            ours |= {"tags": facts.tags, "words": facts.words, "vector_size": facts.vector_size}
            ours["unknown_word_share"] = Measure(facts.unknown_word_share)
        rows += [ours, *_quoted("table_1", _paper_title(corpus), corpus.name)]
    sizes = ["train", "validation", "test", "tags", "words", "vector_size", "unknown_word_share"]
    note = "Unknown words are a share of the test tokens."
    if any(len(corpus.groups[0].folds) > 1 for corpus in corpora):
        note += " With folds, the test sentences are those of all folds, and the rest are means."
    return _table("table_1", "Table I. Sentences and input labels", sizes, rows, note)


def _validation(corpora: Sequence[CorpusGroups], *, name: str, numeral: str, head: str) -> Table:
    rows: list[TableRow] = []
    keys = _settings_to_show(corpora)
    for corpus in corpora:
        if candidates := _having(_the_papers(corpus.groups), "head", head):
            group, seeds = select_with_evidence(candidates)
            ours = _our_row(corpus.name, group, seeds, "validation") | setting_cells(group, keys)
            rows += [ours, *_quoted(name, _paper_title(corpus), corpus.name)]
    return _table(
        name,
        f"Table {numeral}. Validation results of the selected TD-TreeLSTM, {head} head",
        [*keys, "seeds", "accuracy", "ssa", "compression_rate", "gold_compression_rate", "t"],
        rows,
        "Selected by t on validation, and shown, on the seeds that all candidates share.",
    )


def _test(corpora: Sequence[CorpusGroups]) -> Table:
    rows: list[TableRow] = []
    keys = _settings_to_show(corpora)
    for corpus in corpora:
        group = featured(corpus.groups)
        rows.append(_our_row(corpus.name, group, group.seeds, "test") | setting_cells(group, keys))
        rows += _quoted("table_4", _paper_title(corpus), corpus.name)
        rows += _baseline_rows(corpus.name, [corpus])
    title = "Table IV. Test results of the selected configuration"
    note = LEGEND
    if others := [corpus.name for corpus in corpora if not _the_papers(corpus.groups)]:
        note += f" The paper's model was not run on {', '.join(others)}; another stands in for it."
    return _table("table_4", title, [*keys, *_TEST_COLUMNS], rows, note)


def _comparison(corpora: Sequence[CorpusGroups]) -> Table:
    spoken = [corpus for corpus in corpora if _paper_title(corpus) in _ANNOTATORS]
    spoken_mean = _spoken_mean_rows(spoken)
    rows: list[TableRow] = []
    for corpus in corpora:
        if not (spoken_mean and _paper_title(corpus) in _ANNOTATORS):
            for group in _best_of_each_model(corpus).values():
                rows.append(_our_row(corpus.name, group, group.seeds, "test"))
            rows += _quoted("table_5", _paper_title(corpus), corpus.name)
            rows += _baseline_rows(corpus.name, [corpus])
        if spoken and corpus is spoken[-1]:
            rows += spoken_mean + _quoted("table_5", "CLSpoken", _SPOKEN_MEAN)
            rows += _baseline_rows(_SPOKEN_MEAN, spoken) if spoken_mean else []
    note = f"Each model's best configuration on validation. {LEGEND}"
    if spoken:
        note += f" {_paper()['table_5_note']}"
    columns = ["label"] * any("label" in row for row in rows) + list(_TEST_COLUMNS)
    return _table("table_5", "Table V. Test results of all models", columns, rows, note)


def _spoken_mean_rows(spoken: Sequence[CorpusGroups]) -> list[TableRow]:
    """Average each model over the annotators, seed by seed, if all three have the same runs."""
    if tuple(map(_paper_title, spoken)) != _ANNOTATORS:
        return []
    chosen = [_best_of_each_model(corpus) for corpus in spoken]
    layouts = [
        [(_system(group), [result.seed for result in group.seeds]) for group in best.values()]
        for best in chosen
    ]
    if any(layout != layouts[0] for layout in layouts):
        return []
    rows = []
    for model, group in chosen[0].items():
        seeds = [
            replace(same[0], test=_mean([result.test for result in same]))
            for same in zip(*(best[model].seeds for best in chosen), strict=True)
        ]
        rows.append(_our_row(_SPOKEN_MEAN, group, seeds, "test"))
        if any(label(best[model]) != label(group) for best in chosen):
            rows[-1].pop("label", None)
    return rows


def _best_of_each_model(corpus: CorpusGroups) -> dict[Any, Group]:
    """A model with additions counts as another model."""
    models: dict[Any, list[Group]] = {}
    for group in corpus.groups:
        models.setdefault((group.settings.get("model"), *additions(group)), []).append(group)
    return {model: featured(groups) for model, groups in models.items()}


def _our_row(corpus: str, group: Group, seeds: Sequence[SeedResult], split: str) -> TableRow:
    labels: TableRow = {"corpus": corpus, "system": _system(group), "seeds": len(seeds)}
    return measures(seeds, split) | labels | setting_cells(group, ["label"])


def _baseline_rows(name: str, corpora: Sequence[CorpusGroups]) -> list[TableRow]:
    found = [corpus.baselines("test") for corpus in corpora]
    return [
        single_measures(_mean([each[kind] for each in found])) | {"corpus": name, "system": kind}
        for kind in found[0]
        if all(kind in each for each in found)
    ]


def _quoted(table: str, title: str | None, corpus: str) -> list[TableRow]:
    rows = []
    for entry in _paper()[table].get(title, []):
        row: TableRow = {
            name: Measure(value, digits=4 if name == "t" else 2)
            if isinstance(value, float)
            else value
            for name, value in entry.items()
        }
        rows.append(row | {"corpus": corpus, "system": f"{entry['system']} (quoted)"})
    return rows


def _table(name: str, title: str, columns: Iterable[str], rows: list[TableRow], note: str) -> Table:
    if any(str(row["system"]).endswith("(quoted)") for row in rows):
        note += f" {_paper()['note']}"
    return Table(name, title, ["corpus", "system", *columns], rows, note)


def _paper_title(corpus: CorpusGroups) -> str | None:
    """The paper's name for the corpus. A user's own file is not the paper's, whatever its name."""
    group = corpus.groups[0]
    is_the_papers = group.settings.get("corpus") in ("clwritten", "clspoken")
    return group.title if is_the_papers else None


def _settings_to_show(corpora: Sequence[CorpusGroups]) -> list[str]:
    keys = dict.fromkeys(["memory_size", *differing_settings(corpora)])
    return [key for key in keys if key not in ("model", "head")]


def _system(group: Group) -> str:
    model, head = group.settings.get("model"), group.settings.get("head") or "binary"
    return " + ".join([str(model) if head == "binary" else f"{model}, {head}", *additions(group)])


def _the_papers(groups: Iterable[Group]) -> list[Group]:
    return [group for group in _having(groups, "model", PAPER_MODEL) if not additions(group)]


def _having(groups: Iterable[Group], key: str, value: object) -> list[Group]:
    return [group for group in groups if group.settings.get(key) == value]


def _mean(rows: Sequence[Metrics]) -> Metrics:
    return {name: fmean(row[name] for row in rows) for name in shared_names(rows)}


@cache
def _paper() -> Mapping[str, Any]:
    figures: dict[str, Any] = read_json(packaged("data") / "paper.json")
    return figures
