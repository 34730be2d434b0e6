"""The tables of Daumé and Marcu's task: ROUGE of headlines, and the SVMs' accuracy on nodes."""

from collections.abc import Iterator, Sequence

from treeprune.evaluation.rouge import ROUGE_NAMES
from treeprune.files.records import read_records
from treeprune.reports.names import short_names
from treeprune.reports.results import CorpusGroups, measures, on_validation, single_measures
from treeprune.reports.table import Measure, Table, TableRow
from treeprune.runs.folder import PREDICTIONS, REFERENCES, seed_folder
from treeprune.runs.groups import Group

_BASELINES = {"first_bytes": "the first 75 bytes", "derived": "derived headlines (a ceiling)"}
_ACCURACIES = ("training", "cross_validation", "held_out")


def has_headlines(group: Group) -> bool:
    return "rouge_1" in group.seeds[0].test


def document_tables(corpora: Sequence[CorpusGroups]) -> list[Table]:
    headlines = [row for corpus in corpora for row in _headline_rows(corpus)]
    nodes = [row for corpus in corpora for row in _node_rows(corpus)]
    several = ["model"] * (len({row["model"] for row in nodes}) > 1)
    tables = [
        Table(
            "headlines",
            "Headlines: ROUGE-1 on validation, the rest on the test set",
            ["corpus", "model", "validation_rouge_1", *ROUGE_NAMES],
            headlines,
            "Recall in percent, on stems, at 75 bytes.",
        ),
        Table(
            "nodes",
            "Daumé and Marcu's Table 1: accuracy on nodes",
            [*several, "level", "data", "points", "classifier", *_ACCURACIES],
            nodes,
            "In percent, for the best seed. Held out: the nodes of that data's test set.",
        ),
    ]
    return [table for table in tables if table.rows]


def headline_samples(group: Group) -> Table:
    result = group.best()[1]
    pairs = [
        pair
        for run, _ in group.parts[result.seed]
        for pair in zip(
            read_records(seed_folder(run.path, result.seed) / PREDICTIONS),
            read_records(run.path / REFERENCES),
            strict=False,
        )
    ]
    rows: list[TableRow] = []
    for ours, theirs in pairs[:: max(len(pairs) // 3, 1)][:3]:
        texts = {"output": ours.fields["headline"], "reference": theirs.fields["headlines"][0]}
        rows += [*({"role": role, "headline": text} for role, text in texts.items()), {}]
    return Table(
        "samples", f"Test samples from seed {result.seed}", ["role", "headline"], rows[:-1]
    )


def _headline_rows(corpus: CorpusGroups) -> Iterator[TableRow]:
    if not has_headlines(corpus.groups[0]):
        return
    rows = [
        (name, measures(group.seeds, "validation"), measures(group.seeds, "test"))
        for group, name in zip(corpus.groups, short_names(corpus.groups), strict=True)
    ]
    found = corpus.groups[0].baselines
    rows += [
        (title, single_measures(own.get("validation", {})), single_measures(own["test"]))
        for name, title in _BASELINES.items()
        if (own := found.get(name))
    ]
    for name, validation, test in rows:
        named: TableRow = {"corpus": corpus.name, "model": name}
        yield named | test | on_validation(validation, "rouge_1")


def _node_rows(corpus: CorpusGroups) -> Iterator[TableRow]:
    for group, name in zip(corpus.groups, short_names(corpus.groups), strict=True):
        for row in group.best()[1].nodes:
            own: TableRow = {key: row[key] for key in ("level", "points", "classifier")}
            scores: TableRow = {key: Measure(row[key]) for key in _ACCURACIES if key in row}
            yield own | scores | {"model": f"{corpus.name}: {name}", "data": row["corpus"]}
