"""Choose a document's best pruning, giving up rules only where a limit forces it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.decoding.rendering import render
from treeprune.decoding.rules.constraints import document_rules
from treeprune.decoding.rules.overruling import OVERRULING_MARGIN
from treeprune.decoding.rules.rule import Priority
from treeprune.decoding.search.goals import ByteLimit, Goal, Threshold, WordLimit
from treeprune.decoding.search.lattice import DROPPED, best_paths
from treeprune.decoding.search.passages import split_passages
from treeprune.decoding.search.sharing import allocate_sizes
from treeprune.decoding.units import matched_pairs, split_units
from treeprune.errors import UnanswerableError

DEFAULT_THRESHOLD = 0.5


class NoRoomError(UnanswerableError):
    """The phrases to keep don't fit in the limit."""


@dataclass(frozen=True)
class Pruning:
    text: str
    keep: tuple[bool, ...]
    """This says for each token whether it is kept."""
    warnings: tuple[str, ...] = ()


class Pruner:
    """A pruner answers any number of requests for one document, which must have a token."""

    def __init__(
        self,
        document: Document,
        *,
        keep: Sequence[str],
        constraints: bool,
        margin: float = OVERRULING_MARGIN,
    ) -> None:
        self.document, self.constraints = document, constraints
        pairs = matched_pairs(document.text, document.tokens)
        self.units = split_units(document.text, document.tokens, pairs)
        rules = document_rules(document, self.units, pairs, margin) if constraints else []
        self.passages = split_passages(document, self.units, rules)
        self.scores = [fmean(document.probabilities[n] for n in u.tokens) for u in self.units]
        self.phrases, self.forced = self._find(keep)

    def prune(self, options: Options) -> Pruning:
        """Apply the threshold, and then each limit that is still exceeded, to what is left."""
        text, kept, warnings = self.document.text, [True] * len(self.units), list[str]()
        words, size = options.most_words(text), options.max_bytes
        limits: list[ByteLimit | WordLimit] = [ByteLimit(size)] if size else []
        limits += [WordLimit(words)] if words else []
        if options.threshold is not None or not limits:
            threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold
            kept = self.best(Threshold(threshold), kept, warnings)
            text = text if all(kept) else render(self.document, self.passages, kept)
        while exceeded := [limit for limit in limits if not limit.admits(text)]:
            kept = self.best(exceeded[0], kept, warnings)
            text = render(self.document, self.passages, kept)
            if not text:
                warnings.append(f"No word fits in {exceeded[0]}, so the output is empty.")
        if any(passage.has_dropped_rules for passage in self.passages):
            warnings.append("A sentence is nested too deeply for all of the grammar rules.")
        keep = (stays for unit, stays in zip(self.units, kept, strict=True) for _ in unit.tokens)
        return Pruning(text, tuple(keep), tuple(warnings))

    def best(self, goal: Goal, allowed: Sequence[bool], warnings: list[str]) -> list[bool]:
        """Find the best pruning that obeys all rules, or else add rules one priority at a time."""
        priorities = list(Priority) if self.constraints else []
        kept = self._solve(goal, allowed, frozenset(priorities))
        if kept is not None:
            return kept
        kept = self._solve(goal, allowed, frozenset())
        if kept is None:
            phrases = ", ".join(f'"{phrase}"' for phrase in self.phrases)
            raise NoRoomError(
                f"Cannot keep {phrases} within the limit of {goal}. Raise the limit, or keep less."
            )
        obeyed = frozenset[Priority]()
        for priority in priorities:
            better = self._solve(goal, allowed, obeyed | {priority})
            if better is not None:
                kept, obeyed = better, obeyed | {priority}
            elif priority is Priority.NEGATION:
                warnings.append(f"The kept phrases leave no room for a negation in {goal}.")
            elif priority is Priority.NOT_EMPTY:
                return [False] * len(kept) if not any(self.forced) else kept
        return kept

    def _solve(
        self, goal: Goal, allowed: Sequence[bool], priorities: frozenset[Priority]
    ) -> list[bool] | None:
        allowance = goal.allowance(len(self.passages))
        curves, choices = [], []
        for passage in self.passages:
            gains = np.zeros((len(passage.units), 4))
            costs = np.array([(0, *goal.costs(unit, passage)) for unit in passage.units])
            for row, n, unit in zip(gains, passage.positions, passage.units, strict=True):
                row[:] = goal.gain(unit, self.scores[n]) if allowed[n] else -np.inf
                row[DROPPED] = -np.inf if self.forced[n] else 0
            whole = int(costs[:, 1].max() + costs[:, 2].sum())
            curve, kept = best_paths(
                passage.lattice(priorities), gains, costs, min(whole, allowance)
            )
            curves.append(curve)
            choices.append(kept)
        sizes = allocate_sizes(curves, allowance)
        if sizes is not None and not any(sizes) and Priority.NOT_EMPTY in priorities:
            gain, size, index = max(
                (curve[size], size, n)
                for n, curve in enumerate(curves)
                for size in range(1, len(curve))
            )
            if gain == -np.inf:
                return None
            sizes[index] = size
        if sizes is None:
            return None
        return [bool(k) for kept, size in zip(choices, sizes, strict=True) for k in kept[size]]

    def _find(self, phrases: Sequence[str]) -> tuple[list[str], list[bool]]:
        """Return the phrases that occur, and for each unit whether one of them covers it."""
        text, tokens = self.document.text, self.document.tokens
        found, covered = [], np.zeros(len(text), bool)
        for phrase in phrases:
            for start, end in _occurrences(phrase, text):
                found.append(phrase)
                covered[start:end] = True
        spans = (slice(tokens[u.tokens[0]].start, tokens[u.tokens[-1]].end) for u in self.units)
        return list(dict.fromkeys(found)), [bool(found and covered[s].any()) for s in spans]


def _occurrences(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """Find a phrase as whole words, ignoring case, spacing, apostrophe style and Unicode form."""
    for spelling in {unicodedata.normalize(form, phrase) for form in ("NFC", "NFD")}:
        pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, spelling.split())))
        before = r"(?<!\w)" if re.match(r"\w", spelling.strip()) else ""
        after = r"(?!\w)" if re.match(r"\w", spelling.strip()[-1]) else ""
        for match in re.finditer(f"{before}(?=({pattern}){after})", text, re.IGNORECASE):
            yield match.span(1)
