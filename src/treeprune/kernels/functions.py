"""The kernels as functions from trees to a Gram matrix.

A point is a tree and the position of one of its nodes in preorder; a tree alone stands for its
root. Each function gives float32, [points, others], where `others` are by default the points.
"""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from treeprune.errors import InputError
from treeprune.kernels.base import Gram, Point
from treeprune.kernels.content import Fragments, WholeSubtrees
from treeprune.kernels.features import GlobalFeatures, Scales
from treeprune.kernels.position import ContiguousPosition, GappedPosition
from treeprune.trees.tree import Tree

Points = Iterable[Tree | Point]


def position_kernel(
    points: Points,
    others: Points | None = None,
    *,
    gaps: bool = False,
    decay: float = 0.5,
    longest: int = 4,
    normalise: bool = True,
) -> Gram:
    """Compare the paths from the root, by their sequences of at most `longest` path rules."""
    _check_decay(decay)
    if not isinstance(longest, Integral) or longest < 1:
        raise InputError(f"longest must be a whole number from 1, not {longest!r}.")
    rows, columns = _rows_and_columns(points, others)
    kernel = (GappedPosition if gaps else ContiguousPosition)(columns, decay, longest)
    return kernel.gram(rows, normalise=normalise)


def content_kernel(
    points: Points,
    others: Points | None = None,
    *,
    fragments: bool = False,
    decay: float = 0.5,
    normalise: bool = True,
) -> Gram:
    """Compare what is below the nodes, by its whole subtrees or by all its fragments."""
    _check_decay(decay)
    rows, columns = _rows_and_columns(points, others)
    kernel = (Fragments if fragments else WholeSubtrees)(columns, decay)
    return kernel.gram(rows, normalise=normalise)


def global_kernel(points: Points, others: Points | None = None, *, gamma: float = 0.1) -> Gram:
    """Compare the nodes' sizes, tf-idf scores and tags, standardised over `others`."""
    if not (isinstance(gamma, Real) and gamma > 0):
        raise InputError(f"gamma must be above 0, not {gamma!r}.")
    rows, columns = _rows_and_columns(points, others)
    return GlobalFeatures(columns, gamma, Scales.of(columns)).gram(rows, normalise=False)


def _check_decay(decay: float) -> None:
    if not (isinstance(decay, Real) and 0 < float(decay) <= 1):
        raise InputError(f"decay must be above 0 and at most 1, not {decay!r}.")


def _rows_and_columns(points: Points, others: Points | None) -> tuple[list[Point], list[Point]]:
    rows = _checked(points)
    return rows, rows if others is None else _checked(others)


def _checked(points: Points) -> list[Point]:
    if isinstance(points, Tree | str):
        raise InputError("A kernel takes a list of points. Put a single tree in one.")
    checked: list[Point] = []
    for point in points:
        pair: Any = (point, 0) if isinstance(point, Tree) else point
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Tree)
        if not (is_pair and isinstance(pair[1], Integral)):
            raise InputError(
                f"Point {len(checked)} is neither a Tree nor a Tree with the position of one of "
                "its nodes. parse_tree reads a tree from brackets."
            )
        if not 0 <= int(pair[1]) < len(pair[0]):
            raise InputError(f"Point {len(checked)}: its tree has no node {pair[1]}.")
        checked.append((pair[0], int(pair[1])))
    if not checked:
        raise InputError("A kernel needs at least one point.")
    return checked
