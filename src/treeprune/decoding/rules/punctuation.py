"""Rules for commas, dashes and full stops."""

from collections.abc import Iterator

from treeprune.decoding.rules.rule import REACH, Priority, Rule
from treeprune.decoding.rules.syntax import FINITE, Syntax

_SEPARATORS = (",", ";", ":", "-", "--", "---")
_OPENING, _CLOSING = ("(", "[", "{", "``", "`"), (")", "]", "}", "''")


def punctuation_rules(syntax: Syntax) -> Iterator[Rule]:
    words = syntax.words(range(len(syntax)))
    for position, form in enumerate(syntax.forms):
        if form in _SEPARATORS:
            yield from _separator_rules(syntax, position)
        elif words and not form.strip(".?!…"):
            yield from _stop_rules(syntax, position, words)


def _separator_rules(syntax: Syntax, position: int) -> Iterator[Rule]:
    """Keep a comma only between kept words, so that it is never first, last or doubled."""
    before = _stretch(syntax, range(position - 1, -1, -1), _OPENING)
    after = _stretch(syntax, range(position + 1, len(syntax)), _CLOSING)
    phrase = syntax.phrase_around(position)
    if syntax.is_coordination(phrase):
        # In a list, any earlier item will do.
        before = syntax.words(range(syntax.spans[phrase].start, position)) or before
    yield Rule(Priority.NOTHING_STRANDED, [position], before)
    yield Rule(Priority.NOTHING_STRANDED, [position], after)
    yield Rule(Priority.FLUENCY, before, [position], also_given=after)
    # A comma before a verb closes an aside. Without the opening comma it would separate the verb
    # from its subject.
    if after and syntax.tags[after[0]] in FINITE and not syntax.is_coordination(phrase):
        earlier = [n for n in range(position)[-REACH:] if syntax.forms[n] == syntax.forms[position]]
        yield Rule(Priority.NOTHING_STRANDED, [position], earlier[-1:])


def _stretch(syntax: Syntax, positions: range, ends: tuple[str, ...]) -> list[int]:
    """Return the nearest words in one direction, up to a separator or a bracket or quote."""
    words: list[int] = []
    for position in positions[:REACH]:
        if syntax.is_word[position]:
            words.append(position)
        elif words and syntax.forms[position] in (*_SEPARATORS, *ends):
            break
    return words


def _stop_rules(syntax: Syntax, position: int, words: list[int]) -> Iterator[Rule]:
    before = _stretch(syntax, range(position - 1, -1, -1), _OPENING)
    if position < words[-1]:
        yield Rule(Priority.NOTHING_STRANDED, [position], before[:1])
        return
    # An abbreviation that ends up last already has a full stop, so it needs no second one.
    short = [word for word in words[:-1] if syntax.forms[word][-1] == syntax.forms[position]]
    yield Rule(
        Priority.HEADS, [word for word in words if word > max(short, default=-1)], [position]
    )
    for abbreviation in (word for word in short if position - word <= REACH):
        later = syntax.words(range(abbreviation + 1, position))
        yield Rule(Priority.NOTHING_STRANDED, [abbreviation], later, also_given=[position])
