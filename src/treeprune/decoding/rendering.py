"""Render a pruning as text, from slices of the input."""

from collections.abc import Sequence

from treeprune.decoding.document import Document
from treeprune.decoding.search.lattice import JOINED, SPACED, action_for
from treeprune.decoding.search.passages import Passage
from treeprune.decoding.units import Role, breaks_paragraph


def render(document: Document, passages: Sequence[Passage], kept: Sequence[bool]) -> str:
    """Join the kept units. The only rewriting is a capital for a sentence's new first word."""
    sentence_starts = {tokens.start for _, tokens in document.sentences()}
    parts: list[str] = []
    missed_break, opener, awaits_word = "", "", False
    for passage in passages:
        if breaks_paragraph(passage.units[0].space):
            missed_break = passage.units[0].space
        previous = None
        for position, unit in zip(passage.positions, passage.units, strict=True):
            if unit.tokens.start in sentence_starts:
                opener, awaits_word = "", True
            is_new_first = awaits_word and bool(opener)
            if unit.role is Role.WORD:
                opener = opener or unit.text
            if not kept[position]:
                continue
            action = action_for(unit.role, previous)
            if action == SPACED:
                parts.append(unit.space)
            elif action != JOINED and parts:
                parts.append(missed_break or passage.units[0].space)
            # A sentence that started in lower case gets no capital.
            wants_capital = unit.role is Role.WORD and is_new_first and not opener[0].islower()
            parts.append(_capitalised(unit.text) if wants_capital else unit.text)
            awaits_word &= unit.role is not Role.WORD
            previous, missed_break = unit.role, ""
    return "".join(parts)


def _capitalised(word: str) -> str:
    """Capitalise a word, unless it is like iPhone or example.org or its size would change."""
    capital = word[0].upper()
    is_plain = word.islower() and not any(mark in word[:-1] for mark in "./@_")
    is_same_size = word[0].islower() and len(capital.encode()) == len(word[0].encode())
    return capital + word[1:] if is_plain and is_same_size and len(capital) == 1 else word
