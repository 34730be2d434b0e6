"""Gather a document's rules, and convert their token positions to unit positions."""

import re
from collections.abc import Iterator, Sequence

from treeprune.decoding.document import Document
from treeprune.decoding.rules.grammar import function_word_rules
from treeprune.decoding.rules.meaning import name_rules, negation_rules
from treeprune.decoding.rules.overruling import clause_and_phrase_rules
from treeprune.decoding.rules.punctuation import punctuation_rules
from treeprune.decoding.rules.rule import Priority, Rule
from treeprune.decoding.rules.syntax import Syntax
from treeprune.decoding.units import Role, Unit

_SPEAKER = re.compile(r"I|[Ww]e|[Mm][ey]|[Oo]ur|us|[Yy]our?")
_RULE_MAKERS = (negation_rules, name_rules, function_word_rules, punctuation_rules)


def document_rules(
    document: Document, units: Sequence[Unit], pairs: Sequence[tuple[int, int]], margin: float
) -> list[Rule]:
    """Return all of a document's rules.

    Keeping everything obeys every rule, so only a limit can bring rules into conflict.
    """
    unit_of = [index for index, unit in enumerate(units) for _ in unit.tokens]
    rules = [_in_units(rule, unit_of) for rule in _pair_rules(document, pairs)]
    enclosing = set[int]()
    for opener, closer in ((unit_of[opener], unit_of[closer]) for opener, closer in pairs):
        if words := _words(units, range(opener + 1, closer)):
            marks = tuple(n for n in (opener, closer) if units[n].role is not Role.WORD)
            rules.append(Rule(Priority.NOT_EMPTY, marks, words))
            enclosing.update(marks)
    for tree, tokens in document.sentences():
        syntax, own_units = Syntax(tree), unit_of[tokens.start : tokens.stop]
        rules += [_in_units(rule, own_units) for make in _RULE_MAKERS for rule in make(syntax)]
        scores = document.probabilities[tokens.start : tokens.stop]
        rules += [_in_units(r, own_units) for r in clause_and_phrase_rules(syntax, scores, margin)]
        # A sentence's punctuation needs one of its words. Paired quotes and brackets are exempt,
        # since they may enclose another sentence.
        loose = {n for n in own_units if units[n].role is not Role.WORD} - enclosing
        rules.append(Rule(Priority.NOT_EMPTY, tuple(sorted(loose)), _words(units, own_units)))
    return list(dict.fromkeys(rule for rule in rules if rule and rule.given and rule.needs))


def _pair_rules(document: Document, pairs: Sequence[tuple[int, int]]) -> Iterator[Rule]:
    """Brackets stay exactly when something between them does. Quotes may also go, as a pair."""
    for opener, closer in pairs:
        inside = range(opener + 1, closer)
        # The stop in `a "dispute."` belongs to the sentence, and may stay without the quotation.
        if len(inside) > 1 and document.tokens[closer - 1].text in (".", ","):
            inside = inside[:-1]
        is_bracket = document.tokens[opener].text in ("(", "[", "{")
        # Outside its quotes, a speaker's "we" would read as the writer's.
        holding = [n for n in inside if is_bracket or _SPEAKER.fullmatch(document.tokens[n].text)]
        yield Rule(Priority.NOTHING_STRANDED, [opener, *holding], [closer])
        yield Rule(Priority.NOTHING_STRANDED, [*holding, closer], [opener])
        yield Rule(Priority.NOTHING_STRANDED, [opener], inside)


def _words(units: Sequence[Unit], positions: Sequence[int]) -> tuple[int, ...]:
    return tuple(n for n in positions if units[n].role is Role.WORD)


def _in_units(rule: Rule, unit_of: Sequence[int]) -> Rule | None:
    if not (rule.given and rule.needs):
        return None
    needs = {unit_of[token] for token in rule.needs}

    def unmet(tokens: Sequence[int]) -> tuple[int, ...]:
        return tuple(sorted({unit_of[token] for token in tokens} - needs))

    also_given = None if rule.also_given is None else unmet(rule.also_given)
    if also_given == ():
        return None
    return Rule(rule.priority, unmet(rule.given), tuple(sorted(needs)), also_given)
