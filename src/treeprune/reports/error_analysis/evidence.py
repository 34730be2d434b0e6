"""Gather what the page is made from: the test trees, and each run's choices for their nodes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from treeprune.errors import InputError
from treeprune.reports.names import short_names
from treeprune.runs.decisions import (
    LabelledTree,
    has_decisions,
    read_decisions,
    read_labelled_trees,
)
from treeprune.runs.folder import PROBABILITIES, SCORES, TREES, Run, is_finished, read_run
from treeprune.runs.groups import Group

_NO_PARSER, _PACKAGED_PARSER = "none", "packaged"


@dataclass(frozen=True)
class Choices:
    """One run's seeds each kept some nodes. A phrase is kept if any of its words is."""

    run: Run
    name: str
    kept: NDArray[np.bool_]
    """Its shape is [seeds, nodes]."""
    probabilities: NDArray[np.float64]
    """Its shape is [seeds, words]."""
    shown: int
    """This is the position of the seed whose sentences the page shows."""


@dataclass(frozen=True)
class Evidence:
    """The nodes of all test trees are numbered in one sequence, tree after tree."""

    sentences: list[LabelledTree]
    starts: list[int]
    """These are the numbers of the trees' roots."""
    words: NDArray[np.int64]
    """These are the numbers of the nodes that are words."""
    reference: NDArray[np.bool_]
    """This says for each node whether the reference keeps it."""
    choices: list[Choices]
    trees_from: int | None
    """This is the position of the run whose trees these are, or None if no run had any."""


def gather(paths: Sequence[Path]) -> Evidence:
    """Read one run, or two that were tested on the same rows."""
    runs = [_read_run(path) for path in paths]
    stored = [read_labelled_trees(run.path) for run in runs]
    for run, own in zip(runs[1:], stored[1:], strict=True):
        _check_same_rows(runs[0], stored[0], run, own)
    trees_from = next((n for n, run in enumerate(runs) if run.parser != _NO_PARSER), None)
    sentences = _parsed(stored[0]) if trees_from is None else stored[trees_from]

    starts: list[int] = []
    words: list[int] = []
    spans: list[tuple[int, int]] = []
    for sentence in sentences:
        starts.append(len(spans))
        spans += [(len(words) + s.start, len(words) + s.stop) for s in sentence.tree.spans()]
        words += [starts[-1] + leaf for leaf in sentence.tree.leaves()]
    edges = np.array(spans)

    choices = []
    names = short_names([Group((run,)) for run in runs])
    for run, name, own in zip(runs, names, stored, strict=True):
        keep, probabilities = _words_of_seeds(run, own, [sentence.id for sentence in sentences])
        shown = run.seeds.index(run.best_seed)
        choices.append(Choices(run, name, _kept_nodes(keep, edges), probabilities, shown))
    reference = np.concatenate([sentence.keep for sentence in sentences])
    kept = _kept_nodes(reference[None], edges)[0]
    return Evidence(sentences, starts, np.array(words), kept, choices, trees_from)


def _read_run(path: Path) -> Run:
    if not path.is_dir():
        fault = "is not a folder" if path.exists() else "does not exist"
        raise InputError(f"{path} {fault}. Give the folder of a finished run.")
    if (path / SCORES).exists():
        raise InputError(f"{path} is a parser's run. Give the run of a model that compresses.")
    if not is_finished(path) and (inner := sorted(filter(is_finished, path.iterdir()))):
        raise InputError(f"{path} is a folder of runs. Give one of them, such as {inner[0]}.")
    run = read_run(path)
    if not all(has_decisions(path, result.seed) for result in run.seeds):
        raise InputError(
            f"{path} lacks {TREES} or a seed's {PROBABILITIES}. "
            f"`treeprune evaluate {path} output_dir=NEW` makes them; then give NEW."
        )
    return run


def _check_same_rows(
    run: Run, sentences: Sequence[LabelledTree], other: Run, others: Sequence[LabelledTree]
) -> None:
    ours, theirs = (
        {row.id: (row.tree.words(), row.keep) for row in own} for own in (sentences, others)
    )
    if differing := [key for key in ours | theirs if ours.get(key) != theirs.get(key)]:
        raise InputError(
            f"{run.path} and {other.path} were tested on different rows or references, such as "
            f"{differing[0]!r}. Test both on one corpus with `treeprune evaluate`."
        )


def _parsed(sentences: Sequence[LabelledTree]) -> list[LabelledTree]:
    from treeprune.parsing.corpus_trees import parse_corpus

    trees = parse_corpus([row.tree.words() for row in sentences], parser=_PACKAGED_PARSER)
    return [replace(row, tree=tree) for row, tree in zip(sentences, trees, strict=True)]


def _words_of_seeds(
    run: Run, stored: Sequence[LabelledTree], ids: Sequence[str]
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Return the choices and the probabilities, each [seeds, words], in the order of `ids`."""
    keep, probabilities = [], []
    for result in run.seeds:
        rows = {row.id: row for row in read_decisions(run.path, result.seed, stored)}
        keep.append(np.concatenate([rows[key].keep for key in ids]))
        probabilities.append(np.concatenate([rows[key].probabilities for key in ids]))
    return np.array(keep, dtype=bool), np.array(probabilities)


def _kept_nodes(keep: NDArray[np.bool_], edges: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Turn [seeds, words] into [seeds, nodes], given each node's first word and its end."""
    before = np.pad(keep.cumsum(axis=1), ((0, 0), (1, 0)))
    return before[:, edges[:, 1]] > before[:, edges[:, 0]]
