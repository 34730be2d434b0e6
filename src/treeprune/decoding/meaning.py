"""Rules that keep a compression true: negations, names and numbers."""

from collections.abc import Iterator

from treeprune.decoding.rules import Priority, Rule, together
from treeprune.decoding.syntax import CLAUSES, NOUNS, VERBS, Syntax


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
_PHRASE_ENDS = _set(", ; : . ? ! -- --- ( ) but")
_NEAREST_WORDS = 3
_MONTHS = _set("jan feb mar apr may jun jul aug sep oct nov dec")
_UNITS = _set("% ° °c °f a.m. p.m. am pm percent per square cubic degrees o'clock")
_NAME_LINKS = _set("of & de van von der al bin da del")


def negation_rules(syntax: Syntax) -> Iterator[Rule]:
    is_negation = [word in _NEGATIONS or word.endswith("n't") for word in syntax.lower]
    for position, word in enumerate(syntax.lower):
        if is_negation[position]:
            scope = _scope(syntax, position, (*CLAUSES, "VP", "PRN"))
            # "is not", "found nothing": the verb before it is negated too.
            verbs = [n for n in scope if n < position and syntax.tags[n] in VERBS]
            negated = [n for n in verbs if not any(is_negation[n : min(n + 2, position)])]
        elif word in _NEGATIVE_HEADS:
            scope, negated = _scope(syntax, position, None), []
        else:
            continue
        negated += {*range(position + 1, scope.stop), *_nearest(syntax, position)}
        yield Rule(Priority.NEGATION, syntax.words(negated), [position])
        if word in ("not", "no", "never"):
            yield Rule(
                Priority.FLUENCY, [position], syntax.words(n for n in negated if n > position)
            )
        if syntax.lower[position : position + 2] in (["no", "longer"], ["no", "one"]):
            later = [n for n in negated if n > position + 1]
            yield Rule(Priority.NEGATION, syntax.words(later), [position + 1])


def _scope(syntax: Syntax, position: int, labels: tuple[str, ...] | None) -> range:
    """The smallest phrase of these kinds, or of any, that holds more than this word."""
    node = syntax.phrase_around(position)
    while syntax.parents[node] > 0:
        if len(syntax.spans[node]) > 1 and (labels is None or syntax.labels[node] in labels):
            break
        node = syntax.parents[node]
    return syntax.spans[node]


def _nearest(syntax: Syntax, position: int) -> Iterator[int]:
    """The next few words, so that a wrong parse doesn't lose a negation."""
    for near in range(position + 1, min(position + 1 + _NEAREST_WORDS, len(syntax))):
        if syntax.lower[near] in _PHRASE_ENDS:
            return
        yield near


def name_rules(syntax: Syntax) -> Iterator[Rule]:
    for node in syntax.phrases:
        # "More than 800" and "up to 5" are one amount each.
        if syntax.labels[node] == "QP":
            yield from together(Priority.WHOLE_NAMES, syntax.words_of(node))
    for left in range(len(syntax) - 1):
        if _continues_name(syntax, left) or _continues_amount(syntax, left):
            yield from together(Priority.WHOLE_NAMES, [left, left + 1])
        elif _is_link(syntax, left + 1) or syntax.lower[left : left + 2] == ["per", "cent"]:
            stop = left + (3 if _is_link(syntax, left + 1) else 2)
            yield from together(Priority.WHOLE_NAMES, range(left, stop))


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
    return _is_name(syntax, left) and _is_name(syntax, left + 1) and not is_apart


def _is_link(syntax: Syntax, position: int) -> bool:
    """As "of" is in "Bank of England"."""
    if syntax.lower[position] not in _NAME_LINKS or position + 1 == len(syntax):
        return False
    return _is_name(syntax, position - 1) and _is_name(syntax, position + 1)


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
    return is_number[0] and (syntax.tags[right] in NOUNS or syntax.lower[right] in _UNITS)
