"""Find which words of a source a compression kept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

# A gap between kept words splits a phrase, so it costs more than cutting both ends of the sentence.
_GAP_COST, _CUT_END_COST = 3, 1


@dataclass(frozen=True, slots=True)
class _Match:
    """A match is the cheapest alignment of the compression so far that ends at `position`."""

    cost: int
    position: int
    previous: "_Match | None"


def align(source: Sequence[str], compression: Sequence[str]) -> tuple[bool, ...] | None:
    """Mark the kept words, or return None if deleting words cannot give the compression.

    If there are several ways, take the one with the fewest gaps between kept words, then the one
    that cuts the fewest ends of the sentence.
    """
    positions = defaultdict(list)
    for position, word in enumerate(source):
        positions[word].append(position)

    matches = [_Match(cost=0, position=-1, previous=None)]
    for word in compression:
        matches = _extended(matches, positions[word])
        if not matches:
            return None

    last = len(source) - 1
    best: _Match | None = min(matches, key=lambda m: m.cost + _CUT_END_COST * (m.position < last))
    keep = [False] * len(source)
    while best is not None and best.position >= 0:
        keep[best.position] = True
        best = best.previous
    return tuple(keep)


def _extended(matches: list[_Match], positions: list[int]) -> list[_Match]:
    """Match one more word at each of its positions. Both lists run from left to right."""
    extended = []
    cheapest, passed = matches[0], 0
    for position in positions:
        while passed < len(matches) and matches[passed].position < position:
            if matches[passed].cost < cheapest.cost:
                cheapest = matches[passed]
            passed += 1
        if passed:
            options = [_step(cheapest, position), _step(matches[passed - 1], position)]
            extended.append(min(options, key=lambda match: match.cost))
    return extended


def _step(match: _Match, position: int) -> _Match:
    jump = _CUT_END_COST if match.position < 0 else _GAP_COST
    return _Match(match.cost + jump * (position > match.position + 1), position, match)
