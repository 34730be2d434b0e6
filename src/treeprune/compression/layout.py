"""Compute the position of each node of a tree in its picture, in pixels."""

import unicodedata
from dataclasses import dataclass

from treeprune.trees.tree import Tree

WORD_SIZE, TAG_SIZE = 14, 10
ROW_HEIGHT, BOX_HEIGHT = 36, 20
_PADDING, _GAP = 10, 4
_LONGEST_LABEL = 40


@dataclass(frozen=True, slots=True)
class Box:
    """A box holds a node's label, centred on `x`, `y`."""

    label: str
    is_word: bool
    x: int
    y: int
    width: int
    branch: str
    """This is the SVG path from the parent's box. It is empty for the root."""


@dataclass(frozen=True)
class Layout:
    boxes: tuple[Box, ...]
    """There is one box for each node, in preorder."""
    width: int
    height: int


def lay_out(tree: Tree) -> Layout:
    """Set the words along the bottom row, and each tag one row above its highest child."""
    leaves, children = tree.leaves(), tree.children()
    labels = [_shortened(label) for label in tree.labels]
    sizes = [TAG_SIZE if below else WORD_SIZE for below in children]
    widths = [_box_width(label, size) for label, size in zip(labels, sizes, strict=True)]

    # A word's column must also fit the tags that cover only that word: WHADVP is wider than "how".
    columns = [0] * len(leaves)
    for width, span in zip(widths, tree.spans(), strict=True):
        if len(span) == 1:
            columns[span.start] = max(columns[span.start], width)
    xs, rows, right = [0] * len(tree), [0] * len(tree), _GAP
    for leaf, column in zip(leaves, columns, strict=True):
        xs[leaf] = right + column // 2
        right += column + _GAP
    for node in reversed(range(len(tree))):
        if below := children[node]:
            xs[node] = (xs[below[0]] + xs[below[-1]]) // 2
            rows[node] = 1 + max(rows[child] for child in below)

    ys = [_GAP + BOX_HEIGHT // 2 + (rows[0] - row) * ROW_HEIGHT for row in rows]
    boxes = tuple(
        Box(
            labels[node],
            not children[node],
            xs[node],
            ys[node],
            widths[node],
            _branch(xs[parent], ys[parent], xs[node], ys[node]) if node else "",
        )
        for node, parent in enumerate(tree.parents)
    )
    return Layout(boxes, right, rows[0] * ROW_HEIGHT + BOX_HEIGHT + 2 * _GAP)


def _branch(parent_x: int, parent_y: int, x: int, y: int) -> str:
    """Return an SVG path that curves just under the parent and then drops, so it crosses no box."""
    top, bottom = parent_y + BOX_HEIGHT // 2, parent_y + ROW_HEIGHT - BOX_HEIGHT // 2
    middle = (top + bottom) // 2
    return f"M{parent_x} {top}C{parent_x} {middle} {x} {top} {x} {bottom}V{y - BOX_HEIGHT // 2}"


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _box_width(label: str, size: int) -> int:
    return max(BOX_HEIGHT, round(size * sum(map(_ems, label))) + _PADDING)


def _ems(character: str) -> float:
    """Estimate a character's width in ems, generously, since the reader's font is not known."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25
    if character in "mwMW@%—…":
        return 0.98
    if character in "fijlrtI.,:;!'’-()/":
        return 0.38
    return 0.75 if character.isupper() else 0.63
