"""A rule says: if any of these stays (and any of those), one of the needed stays."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

REACH = 1500
"""How far a rule looks. A passage is cut at so many units, as its table grows with the square."""


class Priority(IntEnum):
    """In a conflict the lower number wins. 1 is the limit and 2 the phrases to keep."""

    NEGATION = 3
    NOT_EMPTY = 4
    WHOLE_NAMES = 5
    NOTHING_STRANDED = 6
    MAIN_CLAUSE = 7
    HEADS = 8
    FLUENCY = 9


class Rule(NamedTuple):
    priority: Priority
    given: Sequence[int]
    needs: Sequence[int]
    also_given: Sequence[int] | None = None


def together(priority: Priority, members: Iterable[int]) -> Iterator[Rule]:
    """All stay or all go."""
    for left, right in pairwise(members):
        yield Rule(priority, [left], [right])
        yield Rule(priority, [right], [left])
