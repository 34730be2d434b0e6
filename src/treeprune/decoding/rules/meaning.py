"""Rules that keep a compression true: negations, names and numbers."""

import re
from collections.abc import Iterator

from treeprune.decoding.rules.rule import Priority, Rule, all_or_none
from treeprune.decoding.rules.syntax import CLAUSES, NOUNS, VERBS, Syntax


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATIONS = _set(
    "not n't never no none nobody nothing nowhere neither nor cannot no-one noone non "
    "hardly scarcely barely seldom rarely "
    "dont doesnt didnt wont cant isnt arent wasnt werent hasnt havent couldnt wouldnt shouldnt"
)
# These negate only what follows them in their own phrase.
_NEGATIVE_HEADS = _set(
    "without unless unable unlikely fail fails failed failing refuse refuses refused refusing "
    "deny denies denied denying"
)
_PLAIN_NEGATIONS = ("not", "no", "never")
_PARTS_OF_NEGATIONS = _set(
    "longer one more less fewer all every everyone everybody everything always only just yet "
    "necessarily many"
)
_PHRASE_ENDS = _set(", ; : . ? ! -- --- ( ) but")
_NEAREST_WORDS = 3
_MONTHS = _set("jan feb mar apr may jun jul aug sep oct nov dec")
_UNITS = _set("% € £ ¥ ₹ ¢ ° °c °f a.m. p.m. am pm percent per square cubic degrees o'clock")
_NUMBER_WITH_UNIT = re.compile(r"\d-(?!\w*illion$)[a-z]")
_TIME_PERIODS = _set("week weekend month year night morning afternoon evening")
_TITLES = _set(
    "president minister chancellor secretary governor senator representative congressman mayor "
    "chairman chairwoman director commissioner chief leader premier coach judge professor sir "
    "ceo spokesman spokeswoman gov. sen. rep. dr. prof. gen."
)
_NAME_LINKS = _set("of & de la van von der den al bin da del")


def negation_rules(syntax: Syntax) -> Iterator[Rule]:
    is_negation = [word in _NEGATIONS or word.endswith("n't") for word in syntax.lower]
    for position, word in enumerate(syntax.lower):
        # "Few trust it" is a negation, and "a few trust it" is not.
        is_few = word == "few" and (not position or syntax.tags[position - 1] not in ("DT", "JJ"))
        if is_negation[position] or is_few:
            scope = _scope(syntax, position, (*CLAUSES, "VP", "PRN"))
            # In "is not" and "found nothing", the verb before the negation is negated too.
            verbs = [n for n in scope if n < position and syntax.tags[n] in VERBS]
            negated = [n for n in verbs if not any(is_negation[n : min(n + 2, position)])]
        elif word in _NEGATIVE_HEADS:
            scope, negated = _scope(syntax, position, None), []
        else:
            continue
        negated += {*range(position + 1, scope.stop), *_nearest(syntax, position)}
        yield Rule(Priority.NEGATION, syntax.words(negated), [position])
        later = syntax.words(n for n in negated if n > position + 1)
        if later and syntax.lower[position + 1] in _PARTS_OF_NEGATIONS and word in _PLAIN_NEGATIONS:
            yield Rule(Priority.NEGATION, later, [position + 1])
        if word in _PLAIN_NEGATIONS and (nearest := syntax.words(_nearest(syntax, position))):
            phrase = syntax.phrase_from(nearest[0])
            # A negation with nothing to negate is stranded.
            needs = nearest[:1] if phrase is None else syntax.head_words(phrase)
            if word == "no" and syntax.tags[position] == "DT":
                heads = syntax.head_words(syntax.phrase_around(position))
                needs = [n for n in heads if n > position] or needs
            yield Rule(Priority.NOTHING_STRANDED, [position], needs)


def _scope(syntax: Syntax, position: int, labels: tuple[str, ...] | None) -> range:
    """Return the span of the smallest phrase around a word that holds more than that word.

    If `labels` is given, the phrase must have one of them.
    """
    node = syntax.phrase_around(position)
    while syntax.parents[node] > 0:
        if len(syntax.spans[node]) > 1 and (labels is None or syntax.labels[node] in labels):
            break
        node = syntax.parents[node]
    return syntax.spans[node]


def _nearest(syntax: Syntax, position: int) -> Iterator[int]:
    """Yield the next few positions. They count as negated even if a wrong parse says otherwise."""
    for near in range(position + 1, min(position + 1 + _NEAREST_WORDS, len(syntax))):
        if syntax.lower[near] in _PHRASE_ENDS:
            return
        yield near


def name_rules(syntax: Syntax) -> Iterator[Rule]:
    for node in syntax.phrases:
        # "More than 800" and "up to 5" are one amount each.
        if syntax.labels[node] == "QP":
            yield from all_or_none(Priority.WHOLE_NAMES, syntax.words_of(node))
    for left in range(len(syntax) - 1):
        if (
            _continues_name(syntax, left)
            or _continues_amount(syntax, left)
            or syntax.lower[left : left + 2] == ["per", "cent"]
            or (
                syntax.lower[left] in ("next", "last", "this")
                and syntax.lower[left + 1] in _TIME_PERIODS
            )
        ):
            yield from all_or_none(Priority.WHOLE_NAMES, [left, left + 1])
        elif _is_name(syntax, left):
            # Linking words join the parts of names such as "Bank of England" and "Ursula von der
            # Leyen".
            right = left + 1
            while right < len(syntax) - 1 and syntax.lower[right] in _NAME_LINKS:
                right += 1
            if right > left + 1 and _is_name(syntax, right):
                yield from all_or_none(Priority.WHOLE_NAMES, range(left, right + 1))


def _is_name(syntax: Syntax, position: int) -> bool:
    form = syntax.forms[position]
    is_capitalised_inside = position > 0 and form.istitle() and syntax.is_word[position - 1]
    is_content = syntax.tags[position] in (*NOUNS, "JJ")
    # The packaged parser cannot see case, so it takes some ordinary nouns for names.
    is_ordinary = form.islower() and not syntax.forms[0].islower()
    is_tagged = syntax.tags[position].startswith("NNP") and not is_ordinary
    return is_tagged or (is_capitalised_inside and is_content)


def _continues_name(syntax: Syntax, left: int) -> bool:
    # In "met Smith Monday" the day is a phrase of its own.
    is_day = syntax.lower[left + 1].endswith("day")
    is_apart = is_day and syntax.phrase_around(left) != syntax.phrase_around(left + 1)
    # A title is no part of the full name that follows it: "Prime Minister | Stephen Harper".
    if syntax.lower[left] in _TITLES and left + 2 < len(syntax) and _is_name(syntax, left + 2):
        is_apart |= syntax.lower[left + 1] not in _TITLES
    return _is_name(syntax, left) and _is_name(syntax, left + 1) and not is_apart


def _continues_amount(syntax: Syntax, left: int) -> bool:
    right = left + 1
    is_number = [syntax.tags[n] == "CD" or syntax.forms[n][0].isdigit() for n in (left, right)]
    if is_number[1]:
        is_month = syntax.lower[left][:3] in _MONTHS and syntax.tags[left] == "NNP"
        return is_number[0] or is_month or syntax.tags[left] in ("$", "#")
    if syntax.lower[left] in ("square", "cubic") and left and syntax.tags[left - 1] == "CD":
        return syntax.is_word[right]
    # "$4m" has its unit before it, and the noun after it is free.
    if any(tag in ("$", "#") for tag in syntax.tags[max(left - 2, 0) : left]):
        return False
    # "39-year-old" also contains its unit.
    if _NUMBER_WITH_UNIT.search(syntax.lower[left]):
        return False
    return is_number[0] and (syntax.tags[right] in NOUNS or syntax.lower[right] in _UNITS)
