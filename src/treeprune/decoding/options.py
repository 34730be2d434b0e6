"""The options that a user may set for a compression."""

import math
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real

from treeprune.errors import InputError

EMPTY_INPUT = "The document is empty, so it has no headline."


@dataclass(frozen=True, kw_only=True)
class Options:
    threshold: float | None = None
    ratio: float | None = None
    max_words: int | None = None
    max_bytes: int | None = None
    keep: tuple[str, ...] = ()
    constraints: bool = True

    def __post_init__(self) -> None:
        if self.threshold is not None and not _is_share(self.threshold):
            raise InputError(f"The threshold must be from 0 to 1, not {self.threshold!r}.")
        if self.ratio is not None and not (_is_share(self.ratio) and self.ratio):
            raise InputError(f"The ratio must be above 0 and at most 1, not {self.ratio!r}.")
        for unit, most in (("words", self.max_words), ("bytes", self.max_bytes)):
            if most is not None and (most is True or not isinstance(most, Integral) or most < 1):
                raise InputError(
                    f"The limit in {unit} must be a whole number from 1, not {most!r}."
                )
        if not all(isinstance(phrase, str) and phrase.strip() for phrase in self.keep):
            raise InputError("A phrase to keep must be text, and not blank.")

    def most_words(self, text: str) -> int | None:
        if self.ratio is None:
            return self.max_words
        # Use the ratio's decimal digits. As a float, 0.28 × 25 is just over 7 and would allow 8.
        allowed = math.ceil(Fraction(str(self.ratio)) * len(text.split()))
        return min(allowed, self.max_words or allowed)

    def most_kept(self, text: str) -> float | None:
        """Return the share of the text that the limits allow, if they alone decide its length."""
        if self.threshold is not None or not text.strip():
            return None
        words, size = self.most_words(text), self.max_bytes
        shares = [words / len(text.split())] if words else []
        shares += [size / len(text.encode(errors="replace"))] if size else []
        return min(1.0, *shares) if shares else None


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1
