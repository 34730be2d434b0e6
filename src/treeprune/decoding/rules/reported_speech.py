"""These rules let "Officials said that prices rose" become "Prices rose"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from treeprune.decoding.rules.rule import Priority, Rule
from treeprune.decoding.rules.syntax import Syntax

# "Claim", "believe" and "warn" are left out: without them, a doubt would read as a fact.
_PLAIN_REPORTING = re.compile(
    r"says?|said|saying|tells?|told|found|finds?|shown"
    r"|(?:announc|stat|not|declar|disclos)(?:es?|ed|ing)"
    r"|(?:confirm|report|reveal|show|add)(?:s|ed|ing)?"
)
_STANDS_FOR_THE_SPEAKER = ("it", "he", "she", "they")


@dataclass(frozen=True)
class ReportedSpeech:
    """This describes a sentence whose main verb reports a clause that can stand alone."""

    spine: tuple[int, ...]
    """The spine is the path of nodes from the sentence down to the clause, without the clause."""
    speaker: int
    verbs: list[int]
    clause: int
    pronoun: int | None
    """This is the clause's subject, if the speaker may replace it: "Alcoa [said it] will close"."""


def find_reported_speech(syntax: Syntax) -> ReportedSpeech | None:
    if len(pieces := syntax.children[0]) != 1 or syntax.labels[pieces[0]] != "S":
        return None
    spine, verbs, speaker = [pieces[0]], list[int](), syntax.subject(pieces[0])
    if speaker is None or syntax.reported_clause(spine[0]) is not None:
        return None
    while len(below := syntax.verb_group(spine[-1])[1]) == 1:
        spine.append(below[0])
        verbs += syntax.verb_group(below[0])[0]
    if (
        not verbs
        or any(syntax.is_coordination(node) for node in spine)
        or any(syntax.labels[verb] == "MD" for verb in verbs)
        or not _PLAIN_REPORTING.fullmatch(syntax.lower[syntax.spans[verbs[-1]][0]])
    ):
        return None
    clause = next(iter(syntax.children_labelled(spine[-1], "SBAR", "S")), None)
    if clause is not None and syntax.labels[clause] == "SBAR":
        spine.append(clause)
        clause = syntax.head_child(clause)
        opening = syntax.words(range(syntax.spans[spine[-1]].start, syntax.spans[clause].start))
        if [syntax.lower[word] for word in opening] not in ([], ["that"]):
            return None
    if clause is None or syntax.labels[clause] != "S":
        return None
    subject = syntax.subject(clause)
    if subject is None:
        return None
    said = " ".join(syntax.lower[word] for word in syntax.words_of(subject))
    # "Police said he fled" is about someone else, so the two must agree in number.
    is_plural = syntax.tags[syntax.head_words(speaker)[0]] in ("NNS", "NNPS")
    is_speaker = said in _STANDS_FOR_THE_SPEAKER and (said == "they") == is_plural
    return ReportedSpeech(tuple(spine), speaker, verbs, clause, subject if is_speaker else None)


def reported_speech_rules(syntax: Syntax, report: ReportedSpeech) -> Iterator[Rule]:
    """Keep or drop the attribution as a whole. These rules replace those of the spine's nodes."""
    inner, speaker = syntax.words_of(report.clause), syntax.words_of(report.speaker)
    frame = [word for word in syntax.words_of(0) if word not in inner]
    yield Rule(Priority.MAIN_CLAUSE, frame, syntax.head_words(report.speaker))
    yield Rule(Priority.FLUENCY, frame, inner)
    saying = frame if report.pronoun is None else [word for word in frame if word not in speaker]
    for verb in report.verbs:
        yield Rule(Priority.MAIN_CLAUSE, saying, syntax.words_of(verb))
    if report.pronoun is not None:
        said, pronoun = syntax.words_of(report.verbs[-1]), syntax.words_of(report.pronoun)
        yield Rule(Priority.MAIN_CLAUSE, speaker, said + inner)
        yield Rule(Priority.MAIN_CLAUSE, speaker, said, also_given=pronoun)
        yield Rule(Priority.MAIN_CLAUSE, said, pronoun, also_given=inner)
