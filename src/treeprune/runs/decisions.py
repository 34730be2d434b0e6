"""Read a run's test trees, and what each seed decided about their words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from treeprune.errors import InputError
from treeprune.files.records import read_records
from treeprune.runs.folder import PROBABILITIES, TREES, seed_folder
from treeprune.trees.tree import Tree

Content = TypeVar("Content")


@dataclass(frozen=True, slots=True)
class LabelledTree:
    """A test sentence's tree comes with the reference's choice for each word."""

    id: str
    tree: Tree
    keep: tuple[bool, ...]


@dataclass(frozen=True, slots=True)
class Decisions:
    """One seed gave each word of one sentence a probability, and kept it (1) or dropped it (0)."""

    id: str
    probabilities: list[Annotated[float, Field(ge=0, le=1)]]
    keep: list[Literal[0, 1]]


@dataclass(frozen=True, slots=True)
class _TreeRow:
    id: str
    labels: tuple[str, ...]
    parents: tuple[int, ...]
    keep: tuple[bool, ...]


_TREE_ROW, _DECISIONS = TypeAdapter(_TreeRow), TypeAdapter(Decisions)


def has_decisions(run: Path, seed: int) -> bool:
    """Say whether the run stored its trees and this seed's probabilities, as older ones did not."""
    return (run / TREES).exists() and (seed_folder(run, seed) / PROBABILITIES).exists()


def read_labelled_trees(run: Path) -> list[LabelledTree]:
    found = []
    for place, row in _rows(run / TREES, _TREE_ROW, run):
        tree = Tree(row.labels, row.parents)
        if not _is_in_preorder(tree):
            raise _damaged(place, "labels and parents do not make a tree", run)
        if len(row.keep) != len(tree.leaves()):
            raise _damaged(place, "keep does not have a value for each word", run)
        found.append(LabelledTree(row.id, tree, row.keep))
    if not found:
        raise _damaged(run / TREES, "it has no rows", run)
    return found


def read_decisions(run: Path, seed: int, trees: Sequence[LabelledTree]) -> list[Decisions]:
    """Read one seed's rows, and check that they fit the run's trees, row for row."""
    path = seed_folder(run, seed) / PROBABILITIES
    rows = list(_rows(path, _DECISIONS, run))
    if len(rows) != len(trees):
        raise _damaged(path, f"it has {len(rows)} rows, and {TREES} has {len(trees)}", run)
    for (place, row), own in zip(rows, trees, strict=True):
        if row.id != own.id or not len(row.probabilities) == len(row.keep) == len(own.keep):
            raise _damaged(place, f"its id or length differs from that row of {TREES}", run)
    return [row for _, row in rows]


def _rows(path: Path, shape: TypeAdapter[Content], run: Path) -> Iterator[tuple[str, Content]]:
    for record in read_records(path):
        try:
            yield record.place, shape.validate_python(record.fields)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise _damaged(record.place, f"{field} is missing or not valid", run) from error


def _is_in_preorder(tree: Tree) -> bool:
    if len(tree) < 2 or len(tree.parents) != len(tree) or tree.parents[0] != -1:
        return False
    path = [0]
    for node, parent in enumerate(tree.parents[1:], start=1):
        while path and path[-1] != parent:
            path.pop()
        if not path:
            return False
        path.append(node)
    return True


def _damaged(where: Path | str, fault: str, run: Path) -> InputError:
    return InputError(
        f"{where} is damaged: {fault}. Restore the file, or make it again with "
        f"`treeprune evaluate {run} output_dir=NEW`."
    )
