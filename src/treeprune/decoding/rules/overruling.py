"""Let a confident model overrule a grammar rule, since the parse is then probably wrong."""

import re
from collections.abc import Iterator, Sequence

from treeprune.decoding.rules.grammar import main_clause_rules, phrase_rules
from treeprune.decoding.rules.meaning import negation_rules
from treeprune.decoding.rules.reported_speech import find_reported_speech
from treeprune.decoding.rules.rule import Priority, Rule
from treeprune.decoding.rules.syntax import FINITE, NOUNS, Syntax

OVERRULING_MARGIN = 0.75
"""A rule is overruled if a word in its `given` scores this much above every word that it needs."""
# After one of these, a clause that stood alone would read as a fact.
_DOUBT = re.compile(
    r"if|whether|unless|thought|rumou?r\w*|(?:claim|alleg|believ|think|fear|hop|wonder|doubt"
    r"|suspect|suggest|predict|pretend|imagin|dream|accus)(?:e|es|s|ed|ing|ations?)?"
)


def clause_and_phrase_rules(
    syntax: Syntax, scores: Sequence[float], margin: float = OVERRULING_MARGIN
) -> Iterator[Rule]:
    report = find_reported_speech(syntax)
    main = list(main_clause_rules(syntax, report))
    if any(_is_overruled(rule, scores, margin) for rule in main):
        main = _favoured_clause_rules(syntax, scores) or main
    yield from main
    for rule in phrase_rules(syntax, report):
        # "Denied that it had sold data" needs its subject, however low the pronoun scores.
        is_pronoun = [syntax.tags[word] for word in rule.needs] == ["PRP"]
        if is_pronoun or not _is_overruled(rule, scores, margin):
            yield rule


def _is_overruled(rule: Rule, scores: Sequence[float], margin: float) -> bool:
    given, needed = (max((scores[n] for n in part), default=0) for part in (rule.given, rule.needs))
    return bool(rule.needs) and given - needed >= margin


def _favoured_clause_rules(syntax: Syntax, scores: Sequence[float]) -> list[Rule]:
    """Require the best finite verb and the best noun before it, if both score at least 0.5."""
    words = syntax.words(range(len(syntax)))
    verbs = [word for word in words if syntax.tags[word] in FINITE]
    verb = max(verbs, key=scores.__getitem__, default=0)
    nouns = [word for word in range(verb) if syntax.tags[word] in (*NOUNS, "PRP", "EX")]
    noun = max(nouns, key=scores.__getitem__, default=None)
    if noun is None or min(scores[noun], scores[verb]) < 0.5:
        return []
    is_negated = any(
        rule.needs[0] < noun and verb in rule.given for rule in negation_rules(syntax) if rule.needs
    )
    if is_negated or any(_DOUBT.fullmatch(word) for word in syntax.lower[:verb]):
        return []
    return [Rule(Priority.MAIN_CLAUSE, words, [needed]) for needed in (noun, verb)]
