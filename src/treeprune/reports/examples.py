"""The paper's looks at single sentences: Tables VI and VII, and Figure 7."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping

from treeprune.reports.pictures import picture_files
from treeprune.reports.table import Measure, Picture, Table, TableRow, one_line
from treeprune.runs.groups import Group
from treeprune.runs.sentences import Sentence

_CLASS_EDGES = (40, 50, 60, 70, 80, 90)
_CLASSES = ("<40", "40-50", "50-60", "60-70", "70-80", "80-90", "90-100")


def example_tables(groups: Mapping[str, Group]) -> list[Table]:
    """Tables VI and VII, for one group of each named corpus."""
    best: list[TableRow] = []
    worst: list[TableRow] = []
    for corpus, group in groups.items():
        flawed = [s for s in group.sentences(group.best()[1].seed) if s.accuracy < 100]
        if flawed:
            best += _example_rows(corpus, max(flawed, key=lambda sentence: sentence.accuracy))
            worst += _example_rows(corpus, min(flawed, key=lambda sentence: sentence.accuracy))
    columns = ["corpus", "accuracy", "role", "sentence"]
    note = "From the test set, by Table IV's configuration and its best seed on validation."
    tables = [
        Table("table_6", "Table VI. Best compressions, short of perfect", columns, best, note),
        Table("table_7", "Table VII. Worst compressions", columns, worst, note),
    ]
    return [table for table in tables if table.rows]


def sentence_rows(sentence: Sentence) -> list[TableRow]:
    return [
        {"role": "input", "sentence": sentence.source},
        {"role": "output", "sentence": sentence.output},
        {"role": "gold", "sentence": sentence.reference},
    ]


def accuracy_classes(accuracies: Iterable[float]) -> dict[str, float]:
    """Percent of sentences in each class. A class includes its lower edge."""
    # Rounded, because 1 - 4/10 and the like can land a hair under their edge.
    counts = Counter(bisect_right(_CLASS_EDGES, round(accuracy, 6)) for accuracy in accuracies)
    return {label: 100 * counts[index] / counts.total() for index, label in enumerate(_CLASSES)}


def accuracy_table(groups: Mapping[str, Group]) -> Table:
    """The figures behind Figure 7."""
    rows: list[TableRow] = []
    for corpus, group in groups.items():
        shares = accuracy_classes(
            sentence.accuracy for seed in group.parts for sentence in group.sentences(seed)
        )
        rows.append({"corpus": corpus, **{name: Measure(share) for name, share in shares.items()}})
    return Table(
        "figure_7",
        "Figure 7. Percent of test sentences in each accuracy class",
        ["corpus", *_CLASSES],
        rows,
        "Over all seeds of Table IV's configuration. The paper gives no numbers for its own.",
        Picture("figure7", "Test sentences by accuracy class"),
    )


def draw_accuracy_classes(table: Table) -> dict[str, bytes]:
    """Plot `accuracy_table`, and return the picture's files by name."""
    # Slow to import, and `train` prints its tables without it.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(table.rows)
    swatches = []
    for index, row in enumerate(table.rows):
        positions = [place - 0.4 + (index + 0.5) * width for place in range(len(_CLASSES))]
        heights = [cell.mean for name in _CLASSES if isinstance(cell := row[name], Measure)]
        swatches.append(axes.bar(positions, heights, width)[0])
    axes.set_xticks(range(len(_CLASSES)), _CLASSES)
    axes.set(xlabel="Accuracy class (%)", ylabel="Test sentences (%)", axisbelow=True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    names = [one_line(str(row["corpus"])) for row in table.rows]
    legend = figure.legend(swatches, names, loc="outside upper center", ncols=4, frameon=False)
    for label in legend.get_texts():
        label.set_parse_math(False)
    return picture_files(figure, "figure7")


def _example_rows(corpus: str, sentence: Sentence) -> list[TableRow]:
    source, output, gold = (row | {"corpus": corpus} for row in sentence_rows(sentence))
    return [source, output | {"accuracy": Measure(sentence.accuracy)}, gold]
