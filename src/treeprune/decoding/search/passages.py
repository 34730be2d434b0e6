"""Split a document into passages that no rule crosses, so that each is solved alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from treeprune.decoding.document import Document
from treeprune.decoding.rules.rule import REACH, Priority, Rule
from treeprune.decoding.search.lattice import SPACED, Lattice, action_for, build_lattice
from treeprune.decoding.units import Unit, breaks_paragraph


@dataclass
class Passage:
    positions: range
    units: Sequence[Unit]
    paragraph_break: str
    """This is the whitespace before the passage's paragraph. It is empty in the first paragraph."""
    rules: list[Rule] = field(default_factory=list)
    _lattices: dict[frozenset[Priority], Lattice] = field(default_factory=dict)
    has_dropped_rules: bool = False
    """This is true if some rules had to be left out to bound the search."""

    def lattice(self, priorities: frozenset[Priority]) -> Lattice:
        if priorities not in self._lattices:
            rules = [rule for rule in self.rules if rule.priority in priorities]
            lattice = build_lattice([unit.role for unit in self.units], rules)
            if lattice is None:
                self.has_dropped_rules = True
                lattice = self.lattice(priorities - {max(priorities)})
            self._lattices[priorities] = lattice
        return self._lattices[priorities]


def split_passages(
    document: Document, units: Sequence[Unit], rules: Sequence[Rule]
) -> list[Passage]:
    """Cut between sentences, unless a quotation or a bracket joins them.

    A passage that grows too long is cut at the next place that no negation rule crosses.
    """
    sentence_starts = {tokens.start for _, tokens in document.sentences()}
    crossed = _crossed(rules, len(units))
    negated = _crossed([rule for rule in rules if rule.priority is Priority.NEGATION], len(units))
    cuts = [0]
    for n in range(1, len(units)):
        starts_run = action_for(units[n].role, units[n - 1].role) == SPACED
        is_free = units[n].tokens.start in sentence_starts and not crossed[n]
        if starts_run and (is_free or (n - cuts[-1] >= REACH and not negated[n])):
            cuts.append(n)

    passages, paragraph_break = [], ""
    for start, stop in pairwise([*cuts, len(units)]):
        if start and breaks_paragraph(units[start].space):
            paragraph_break = units[start].space
        passages.append(Passage(range(start, stop), units[start:stop], paragraph_break))
    passage_of = [passage for passage in passages for _ in passage.positions]
    for rule in rules:
        passage = passage_of[rule.needs[0]]
        if local := _within(rule, passage.positions):
            passage.rules.append(local)
    return passages


def _crossed(rules: Sequence[Rule], units: int) -> list[int]:
    """Count the rules that cross the gap before each unit."""
    changes = [0] * (units + 1)
    for rule in rules:
        members = [*rule.given, *rule.needs, *(rule.also_given or ())]
        changes[min(members) + 1] += 1
        changes[max(members) + 1] -= 1
    return list(accumulate(changes))


def _within(rule: Rule, positions: range) -> Rule | None:
    """Restrict a rule to a passage and renumber it, or return None if it doesn't apply there."""

    def local(members: Sequence[int]) -> list[int]:
        return [member - positions.start for member in members if member in positions]

    given, needs = local(rule.given), local(rule.needs)
    also_given = None if rule.also_given is None else local(rule.also_given)
    if not given or also_given == [] or len(needs) < len(rule.needs):
        return None
    return Rule(rule.priority, given, needs, also_given)
