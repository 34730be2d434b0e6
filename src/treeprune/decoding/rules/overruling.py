"""Where the model is sure of what the parse forbids, the parse is the likelier to be wrong."""

import re
from collections.abc import Iterator, Sequence

from treeprune.decoding.rules.grammar import main_clause_rules, phrase_rules
from treeprune.decoding.rules.meaning import negation_rules
from treeprune.decoding.rules.reported_speech import find_report
from treeprune.decoding.rules.rule import Priority, Rule
from treeprune.decoding.rules.syntax import FINITE, NOUNS, Syntax

GAP = 0.75
"""How much likelier a word must be than all that a rule needs for it."""
# After one of these, a clause that stood alone would read as a fact.
_DOUBT = re.compile(
    r"if|whether|unless|thought|rumou?r\w*|(?:claim|alleg|believ|think|fear|hop|wonder|doubt"
    r"|suspect|suggest|predict|pretend|imagin|dream|accus)(?:e|es|s|ed|ing|ations?)?"
)


def clause_and_phrase_rules(
    syntax: Syntax, scores: Sequence[float], gap: float = GAP
) -> Iterator[Rule]:
    report = find_report(syntax)
    main = list(main_clause_rules(syntax, report))
    if any(_is_overruled(rule, scores, gap) for rule in main):
        main = _favoured_clause_rules(syntax, scores) or main
    yield from main
    for rule in phrase_rules(syntax, report):
        # "Denied that it had sold data" needs its subject, however little the word says.
        is_pronoun = [syntax.tags[word] for word in rule.needs] == ["PRP"]
        if is_pronoun or not _is_overruled(rule, scores, gap):
            yield rule


def _is_overruled(rule: Rule, scores: Sequence[float], gap: float) -> bool:
    given, needed = (max((scores[n] for n in part), default=0) for part in (rule.given, rule.needs))
    return bool(rule.needs) and given - needed >= gap


def _favoured_clause_rules(syntax: Syntax, scores: Sequence[float]) -> list[Rule]:
    """Keep the likeliest finite verb and the likeliest noun before it, if the model wants both."""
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
