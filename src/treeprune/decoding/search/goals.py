"""The objectives of the search: a threshold, or a limit in words or in bytes."""

from dataclasses import dataclass
from typing import Protocol

from treeprune.decoding.search.passages import Passage
from treeprune.decoding.units import Role, Unit

# This small bonus breaks ties in favour of the pruning that keeps more.
_TIE_BREAK = 1e-9


class Goal(Protocol):
    def gain(self, unit: Unit, probability: float) -> float: ...

    def costs(self, unit: Unit, passage: Passage) -> tuple[int, int, int]:
        """Return a unit's size when it is first in its passage, after a space, and after none."""

    def allowance(self, passages: int) -> int: ...


@dataclass(frozen=True)
class Threshold:
    """This goal has no limit. A passage's size is 1 if any of it stays, and otherwise 0."""

    probability: float

    def gain(self, unit: Unit, probability: float) -> float:
        return (probability - self.probability + _TIE_BREAK) * len(unit.tokens)

    def costs(self, unit: Unit, passage: Passage) -> tuple[int, int, int]:
        return 1, 0, 0

    def allowance(self, passages: int) -> int:
        return passages


@dataclass(frozen=True)
class WordLimit:
    most: int

    def gain(self, unit: Unit, probability: float) -> float:
        if unit.role in (Role.WORD, Role.MARK):
            return probability + _TIE_BREAK
        # Punctuation attached to a word costs nothing. A stop stays, and other marks stay if their
        # probability is at least 0.5.
        least = 0.5 if unit.text.strip(".?!…") else 0
        return (probability - least + _TIE_BREAK) * 1e-4

    def costs(self, unit: Unit, passage: Passage) -> tuple[int, int, int]:
        return 1, 1, 0

    def allowance(self, passages: int) -> int:
        return self.most

    def admits(self, text: str) -> bool:
        return len(text.split()) <= self.most

    def __str__(self) -> str:
        return f"{self.most} word{'s' * (self.most != 1)}"


@dataclass(frozen=True)
class ByteLimit:
    most: int

    def gain(self, unit: Unit, probability: float) -> float:
        return (probability + _TIE_BREAK) * (
            _bytes(unit.text) + (unit.role in (Role.WORD, Role.MARK))
        )

    def costs(self, unit: Unit, passage: Passage) -> tuple[int, int, int]:
        # If earlier passages go, this one may open its paragraph and then pays for the break.
        opening = passage.units[0].space if passage.positions.start else " "
        size, gap = _bytes(unit.text), max(_bytes(opening), _bytes(passage.paragraph_break))
        return size + gap, size + _bytes(unit.space), size

    def allowance(self, passages: int) -> int:
        # The first passage that stays pays for a space that it doesn't get.
        return self.most + 1

    def admits(self, text: str) -> bool:
        return _bytes(text) <= self.most

    def __str__(self) -> str:
        return f"{self.most} byte{'s' * (self.most != 1)}"


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))
