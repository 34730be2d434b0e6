"""Rules that keep a compression readable, drawn from its tree."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from treeprune.decoding.rules.reported_speech import ReportedSpeech, reported_speech_rules
from treeprune.decoding.rules.rule import REACH, Priority, Rule
from treeprune.decoding.rules.syntax import CLAUSES, VERBS, Syntax

_ARTICLES = ("a", "an", "the")
_VOWEL_SOUND = re.compile(r"(?!eu|uni[^mn]|u[st][eiu]|one\b)[aeiou]|hour|hon[eo]|heir|8|1[18]\b")
_COMPLEMENTS = ("VP", "NP", "ADJP", "S", "SBAR")
_TIME = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day"
    r"|tomorrow|(?:to)?night|morning|afternoon|evening"
)
_ADVERBIAL = frozenset(("after", "before", "because", "since", "so", "although", "when", "while"))
_NEEDS_MORE = re.compile(
    r"am|is|are|was|were|be|been|being|'s|'re|according|based|due|rel(?:y|ies|ied)"
    r"|(?:depend|consist|belong|amount|focus|result|refer|look)(?:s|es|ed|ing)?"
)
_HEADED = ("NP", "NML", "WHNP", "VP", "PP", "ADJP", "ADVP", "SBAR", *CLAUSES)


def function_word_rules(syntax: Syntax) -> Iterator[Rule]:
    """An article, preposition or conjunction needs what it introduces or joins."""
    for position, (word, tag) in enumerate(zip(syntax.lower, syntax.tags, strict=True)):
        phrase = syntax.phrase_around(position)
        # A participle, such as "including", may stand for a preposition.
        is_preposition = tag in ("IN", "TO") or (syntax.labels[phrase] == "PP" and tag in VERBS)
        if not (is_preposition or word in _ARTICLES or tag in ("CC", "PRP$")):
            continue
        before = [n for n in syntax.words_of(phrase) if n < position]
        after = [n for n in syntax.words_of(phrase) if n > position]
        if word in _ARTICLES or tag == "PRP$":
            yield from _a_or_an(syntax, position, after)
            after = [n for n in syntax.head_words(phrase) if n > position] or after
            after = after or syntax.words(range(position + 1, len(syntax))[:REACH])[:1]
        # A preposition that ends its phrase, as in "paid for", belongs with the word before.
        needs = after or syntax.words(range(position)[-REACH:])[-1:]
        yield Rule(Priority.NOTHING_STRANDED, [position], needs)
        if tag == "CC":
            next_conjunct = takewhile(lambda later: syntax.tags[later] != "CC", after)
            yield Rule(Priority.NOTHING_STRANDED, [position], list(next_conjunct))
            yield Rule(Priority.NOTHING_STRANDED, [position], before)
            yield Rule(Priority.HEADS, before, [position], also_given=after)
        elif is_preposition:
            yield from _object_rules(syntax, position, is_first=bool(after) and not before)


def _object_rules(syntax: Syntax, position: int, *, is_first: bool) -> Iterator[Rule]:
    """A noun phrase right after a preposition is its object, wherever the parser put it."""
    node = syntax.phrase_from(position + 1)
    if node is None:
        phrase, later = syntax.phrase_around(position), range(position + 1, len(syntax))
        bare_words = takewhile(lambda word: syntax.phrase_around(word) == phrase, later)
        yield Rule(Priority.NOTHING_STRANDED, [position], syntax.words(bare_words))
    elif syntax.labels[node] == "NP":
        yield Rule(Priority.NOTHING_STRANDED, [position], syntax.words_of(node))
        if not is_first:
            yield Rule(Priority.HEADS, syntax.words_of(node), [position])


def _a_or_an(syntax: Syntax, position: int, after: list[int]) -> Iterator[Rule]:
    """Words are never rewritten, so "an old car" must not become "an car"."""
    if syntax.lower[position] in ("a", "an"):
        for count, later in enumerate(after):
            if count and _article_for(syntax.lower[later]) != syntax.lower[position]:
                yield Rule(Priority.FLUENCY, [position], after[:count], also_given=[later])


def _article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word) else "a"


def main_clause_rules(syntax: Syntax, report: ReportedSpeech | None) -> Iterator[Rule]:
    """A sentence that stays keeps its subject and its main verb, with its auxiliaries."""
    pieces = syntax.children[0]
    # A sentence that was parsed in pieces has its main clause in the first.
    pending = [(piece, syntax.words_of(piece if n else 0)) for n, piece in enumerate(pieces)]
    if report:
        yield from reported_speech_rules(syntax, report)
        pending = [(report.clause, syntax.words_of(report.clause))]
    while pending:
        node, given = pending.pop()
        if syntax.labels[node] not in (*CLAUSES, "VP"):
            continue
        if (reported := syntax.reported_clause(node)) is not None:
            pending.append((reported, given))
            continue
        verbs, below = syntax.verb_group(node)
        subject = syntax.subject(node) if syntax.labels[node] != "VP" else None
        if subject is not None:
            subjects = _node_or_speaker(subject, report)
            heads = [head for each in subjects for head in syntax.head_words(each)]
            yield Rule(Priority.MAIN_CLAUSE, given, heads)
        if verbs:
            yield Rule(Priority.MAIN_CLAUSE, given, syntax.words_of(*verbs))
        below = below or ([] if verbs else syntax.children_labelled(node, *CLAUSES))
        if len(below) == 1:
            pending.append((below[0], given))
        elif below:
            # At least one of the coordinated clauses or verbs must stay, and each that stays keeps
            # its own subject and verb.
            yield Rule(Priority.MAIN_CLAUSE, given, syntax.words_of(*below))
            pending += [(conjunct, syntax.words_of(conjunct)) for conjunct in below]


def _node_or_speaker(node: int, report: ReportedSpeech | None) -> list[int]:
    return [node, report.speaker] if report and node == report.pronoun else [node]


def phrase_rules(syntax: Syntax, report: ReportedSpeech | None) -> Iterator[Rule]:
    """A phrase that stays keeps its head, and a verb keeps its complement."""
    for node in syntax.phrases:
        label, words = syntax.labels[node], syntax.words_of(node)
        if len(words) < 2 or label not in _HEADED or (report and node in report.spine):
            continue
        if syntax.is_coordination(node):
            yield from _bare_verb_rules(syntax, node)
            continue
        if (reported := syntax.reported_clause(node)) is not None:
            yield Rule(Priority.HEADS, words, syntax.words_of(reported))
            words = [word for word in words if word >= syntax.spans[reported].stop]
        head = syntax.head_child(node)
        if label == "S" and syntax.labels[head] != "VP":
            continue
        needed = [head]
        if label in CLAUSES and (subject := syntax.subject(node)) is not None:
            needed.append(subject)
        if label == "SBAR":
            first = syntax.children[node][0]
            is_optional = syntax.labels[first] == "IN" and syntax.lower[words[0]] == "that"
            needed += [] if is_optional else [first]
        for child in needed:
            yield Rule(Priority.HEADS, words, syntax.words_of(*_node_or_speaker(child, report)))
        if label == "VP" and syntax.labels[head] in VERBS:
            for group in (_complements(syntax, node, head), syntax.children_labelled(node, "PRT")):
                yield Rule(Priority.FLUENCY, syntax.words_of(head), syntax.words_of(*group))


def _complements(syntax: Syntax, phrase: int, verb: int) -> list[int]:
    """Return a verb's possible complements: its first object or clause, and any PP before that."""
    candidates: list[int] = []
    for child in syntax.children_labelled(phrase, *_COMPLEMENTS, "PP", "ADVP"):
        words = [syntax.lower[word] for word in syntax.words_of(child)]
        label = syntax.labels[child]
        is_time = label == "NP" and 0 < len(words) <= 3 and _TIME.fullmatch(words[-1])
        if child < verb or is_time or (label == "SBAR" and _ADVERBIAL.intersection(words[:1])):
            continue
        if label in _COMPLEMENTS and syntax.follows_comma(child):
            break
        if label in _COMPLEMENTS:
            return [*(c for c in candidates if syntax.labels[c] == "PP"), child]
        candidates.append(child)
    # "Prices rose" is complete without its adverbials, but "prices are" and "it depends" are not.
    return candidates if _NEEDS_MORE.fullmatch(syntax.lower[syntax.spans[verb][0]]) else []


def _bare_verb_rules(syntax: Syntax, coordination: int) -> Iterator[Rule]:
    """A verb with no phrase of its own, as in "will close X and Y", heads what follows it."""
    for verb, following in pairwise(syntax.children[coordination]):
        if syntax.labels[verb] in VERBS and syntax.labels[following] not in (*VERBS, "CC"):
            yield Rule(Priority.HEADS, syntax.words_of(following), syntax.words_of(verb))
