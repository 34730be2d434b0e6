"""Units are what is kept or dropped: a whole word, or a mark of punctuation around it."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from treeprune.text.tokens import Token

MAX_NESTING = 100
"""At most this many nested pairs of a kind match, as each adds rules for all that it encloses."""
_OPENERS = {")": "(", "]": "[", "}": "{", "”": "“", "’": "‘", "»": "«", "''": "``", '"': '"'}
_OPENERS |= {"'": "'"}
_ALSO_OPENS = {'"': "“", "”": '"', "'": "`", "’": "'"}
_ALWAYS_OPEN = ("(", "[", "{", "“", "‘", "«", "``", "`")
_BEFORE = "([{\"'“‘«`¿¡—–…"
_AFTER = ")]}\"'”’»,;:.!?…—–"


class Role(IntEnum):
    WORD = auto()
    MARK = auto()
    """A mark is punctuation with space on both sides."""
    PREFIX = auto()
    SUFFIX = auto()


@dataclass(frozen=True, slots=True)
class Unit:
    tokens: range
    text: str
    role: Role
    space: str
    """This is the whitespace before the unspaced run of characters that contains the unit."""


def breaks_paragraph(space: str) -> bool:
    return space.count("\n") > 1


def matched_pairs(text: str, tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """Return the token positions of each pair of matching brackets or quotes in a paragraph."""
    pairs = []
    waiting = defaultdict[str, deque[int]](lambda: deque(maxlen=MAX_NESTING))
    for position, token in enumerate(tokens):
        if position and breaks_paragraph(text[tokens[position - 1].end : token.start]):
            waiting.clear()
        mark = token.text
        before, after = text[token.start - 1 : token.start], text[token.end : token.end + 1]
        # A straight quote attached to the next word opens a pair. That of 'Tis stays unmatched.
        leans_right = after.strip() and not before.strip("([{—– \t\n") and mark in ('"', "'")
        openers = waiting.get(_OPENERS.get(mark, "")) or waiting.get(_ALSO_OPENS.get(mark, ""))
        if openers and not leans_right:
            pairs.append((openers.pop(), position))
        elif leans_right or mark in _ALWAYS_OPEN or (mark == '"' and not before.strip()):
            waiting[mark].append(position)
    return pairs


def split_units(text: str, tokens: Sequence[Token], pairs: Sequence[tuple[int, int]]) -> list[Unit]:
    partner = dict(pairs) | {closer: opener for opener, closer in pairs}
    units = []
    for run in _unspaced_runs(tokens):
        space = text[tokens[run.start - 1].end if run.start else 0 : tokens[run.start].start]
        word = _word_of(run, tokens, partner)
        parts = [(run, Role.MARK)]
        if word:
            parts = [(range(n, n + 1), Role.PREFIX) for n in range(run.start, word.start)]
            parts.append((word, Role.WORD))
            parts += [(range(n, n + 1), Role.SUFFIX) for n in range(word.stop, run.stop)]
        for part, role in parts:
            units.append(
                Unit(part, text[tokens[part[0]].start : tokens[part[-1]].end], role, space)
            )
    return units


def _unspaced_runs(tokens: Sequence[Token]) -> Iterator[range]:
    start = 0
    for stop in range(1, len(tokens) + 1):
        if stop == len(tokens) or tokens[stop].start > tokens[stop - 1].end:
            yield range(start, stop)
            start = stop


def _word_of(run: range, tokens: Sequence[Token], partner: dict[int, int]) -> range:
    """Return the run without the punctuation around it, or nothing if it is all punctuation."""
    if all(not tokens[n].text.strip(_BEFORE + _AFTER + "-") for n in run):
        return range(0)
    start, stop = run.start, run.stop

    def is_loose(position: int, marks: str) -> bool:
        mark = tokens[position].text
        is_apostrophe = mark in ("'", "’") and position not in partner
        return (not mark.strip(marks) or mark in ("--", "---")) and not is_apostrophe

    while is_loose(start, _BEFORE):
        start += 1
    while is_loose(stop - 1, _AFTER):
        stop -= 1
    # In "friend(s)" the closing bracket belongs to the word, as the opening one does.
    partners = [partner[n] for n in range(start, stop) if partner.get(n, -1) in run]
    return range(min([start, *partners]), max([stop - 1, *partners]) + 1)
