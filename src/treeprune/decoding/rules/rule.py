"""A rule says that if any of `given` stays, then at least one of `needs` must stay.

A rule with `also_given` applies only if one of those stays too.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

REACH = 1500
"""Rules look at most this far, and passages are cut at this length, as their cost is quadratic."""


class Priority(IntEnum):
    """In a conflict the lower number wins. The limit has priority 1, and the phrases to keep 2."""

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


def all_or_none(priority: Priority, members: Iterable[int]) -> Iterator[Rule]:
    """Yield rules under which the members all stay or all go."""
    for left, right in pairwise(members):
        yield Rule(priority, [left], [right])
        yield Rule(priority, [right], [left])
