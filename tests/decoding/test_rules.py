"""Each promise about an output, on fixed trees and scores."""

import pytest

from treeprune import InputError
from treeprune.compression.result import compress_document
from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.text.tokens import tokenize
from treeprune.trees.brackets import parse_trees


def prune(example, wanted, *, others=0.3, **options):
    """Compress with a model that likes only the `wanted` tokens, the earlier ones best."""
    text, brackets = example
    tokens, wanted = tokenize(text), wanted.split()
    scores = [0.99 - wanted.index(t.text) / 99 if t.text in wanted else others for t in tokens]
    trees = [tree for _, tree in parse_trees([brackets], "example")]
    document = Document(text, tuple(tokens), tuple(trees), tuple(scores))
    return compress_document(document, Options(**options))


COUNCIL = (
    "On Monday, the council (a small one) didn’t approve an old $4.5m plan.",
    "(S (PP (IN On) (NP (NNP Monday))) (, ,) (NP (NP (DT the) (NN council)) (PRN (-LRB- -LRB-)"
    " (NP (DT a) (JJ small) (NN one)) (-RRB- -RRB-))) (VP (VBD did) (RB n't) (VP (VB approve)"
    " (NP (DT an) (JJ old) (QP ($ $) (CD 4.5m)) (NN plan)))) (. .))",
)
WALK = (
    "Mary Ann Smith walked 12 miles, ate and slept.",
    "(S (NP (NNP Mary) (NNP Ann) (NNP Smith)) (VP (VP (VBD walked) (NP (CD 12) (NNS miles)))"
    " (, ,) (VP (VBD ate)) (CC and) (VP (VBD slept))) (. .))",
)
PROSE = (
    "Prices rose.\n\nNobody cared. Shops stayed open.",
    "(S (NP (NNS Prices)) (VP (VBD rose)) (. .)) (S (NP (NN Nobody)) (VP (VBD cared)) (. .))"
    " (S (NP (NNS Shops)) (VP (VBD stayed) (ADJP (JJ open))) (. .))",
)
REPORT = (
    'More than 80 firms, all small, blamed a "dispute," officials said.',
    "(S (S (NP (NP (QP (JJR More) (IN than) (CD 80)) (NNS firms)) (, ,) (ADJP (DT all) (JJ small))"
    " (, ,)) (VP (VBD blamed) (NP (DT a) (`` ``) (NN dispute)))) (, ,) ('' '') (NP (NNS officials))"
    " (VP (VBD said)) (. .))",
)
FLAT = (
    "Police gave the name of the woman.",
    "(S (NP (NNS Police)) (VP (VBD gave) (NP (DT the) (NN name)) (IN of) (NP (DT the) (NN woman)))"
    " (. .))",
)
SAID = (
    "Officials have said that prices rose.",
    "(S (NP (NNS Officials)) (VP (VBP have) (VP (VBN said) (SBAR (IN that) (S (NP (NNS prices))"
    " (VP (VBD rose)))))) (. .))",
)
CLAIMED = tuple(part.replace("said", "claimed") for part in SAID)
EXPLAINED = tuple(part.replace("said", "explained") for part in SAID)
NEVER_SAID = SAID[0].replace("have", "have not"), SAID[1].replace("have)", "have) (RB not)")
SAID_IT = (
    "Alcoa said it will close.",
    "(S (NP (NNP Alcoa)) (VP (VBD said) (SBAR (S (NP (PRP it)) (VP (MD will) (VP (VB close))))))"
    " (. .))",
)
ASIDE = (
    "A 39-year-old man, a cook, died Monday.",
    "(S (NP (DT A) (JJ 39-year-old) (NN man)) (, ,) (NP (DT a) (NN cook)) (, ,)"
    " (VP (VBD died) (NP (NNP Monday))) (. .))",
)
FLAT_VERBS = (
    "Prime Minister Stephen Harper won in May, raising hopes.",
    "(S (NP (NNP Prime) (NNP Minister) (NNP Stephen) (NNP Harper)) (VP (VBD won) (PP (IN in)"
    " (NP (NNP May))) (, ,) (VP (VBG raising) (NP (NNS hopes)))) (. .))",
)
QUOTE = (
    "“We won. They lost.”",
    "(S (`` ``) (NP (PRP We)) (VP (VBD won)) (. .))"
    " (S (NP (PRP They)) (VP (VBD lost)) (. .) ('' ''))",
)


@pytest.mark.parametrize(
    ("example", "wanted", "options", "expected"),
    [
        (COUNCIL, "the council plan", {}, "The council didn’t approve plan."),
        (COUNCIL, "an plan", {}, "Council didn’t approve an old plan."),
        (COUNCIL, "small one", {"max_words": 6}, "Council (small one) didn’t approve plan."),
        (COUNCIL, "Monday", {"max_words": 6}, "On Monday, council didn’t approve plan."),
        (COUNCIL, "plan small", {"max_words": 3}, "Council didn’t approve."),
        (COUNCIL, "approve council", {"max_words": 1}, "Council."),
        (COUNCIL, "approve", {"constraints": False}, "Approve"),
        (COUNCIL, "", {"threshold": 0}, COUNCIL[0]),
        (COUNCIL, "", {"ratio": 1}, COUNCIL[0]),
        (COUNCIL, "", {"threshold": 1}, "Council didn’t approve plan."),
        (
            COUNCIL,
            "",
            {"max_words": 4, "keep": ("DIDN'T  approve",)},
            "Council didn’t approve plan.",
        ),
        (WALK, "Smith slept", {"max_words": 4}, "Mary Ann Smith slept."),
        (WALK, "Smith slept", {"max_words": 1}, "Slept."),
        (WALK, "12 walked", {"max_words": 6}, "Mary Ann Smith walked 12 miles."),
        (WALK, "and slept ate", {"max_words": 6}, "Mary Ann Smith ate and slept."),
        (WALK, "and slept", {"max_words": 6, "max_bytes": 21}, "Mary Ann Smith slept."),
        (PROSE, "Prices rose Shops open", {"max_words": 5}, "Prices rose.\n\nShops stayed open."),
        (PROSE, "cared", {"max_bytes": 14}, "Nobody cared."),
        (REPORT, "officials said", {"max_words": 6}, "More than 80 firms blamed dispute."),
        (REPORT, 'dispute "', {"max_words": 6}, 'More than 80 firms blamed "dispute".'),
        (COUNCIL, "council approve", {"others": 0.05}, "Council didn’t approve."),
        (FLAT_VERBS, "Stephen Harper won", {}, "Stephen Harper won."),
        (SAID, "prices rose", {}, "Prices rose."),
        (SAID, "prices rose that", {}, "Prices rose."),
        (SAID, "Officials prices rose", {}, "Officials have said prices rose."),
        (CLAIMED, "prices rose", {}, "Officials have claimed prices rose."),
        (NEVER_SAID, "prices rose", {}, "Officials have not said prices rose."),
        (EXPLAINED, "prices rose", {}, "Officials have explained prices rose."),
        (EXPLAINED, "prices rose .", {"others": 0.05}, "Prices rose."),
        (CLAIMED, "prices rose .", {"others": 0.05}, "Officials have claimed prices rose."),
        (NEVER_SAID, "prices rose .", {"others": 0.05}, "Officials have not said prices rose."),
        (SAID_IT, "Alcoa will close", {}, "Alcoa will close."),
        (SAID_IT, "Alcoa it will close", {}, "Alcoa said it will close."),
        (ASIDE, "A man died", {}, "A man died."),
        (FLAT, "name woman", {}, "Police gave name of woman."),
        (QUOTE, "They lost “ ”", {"max_words": 2}, "“They lost.”"),
        (QUOTE, "We won", {}, "“We won.”"),
        (QUOTE, "They lost “", {}, "“They lost.”"),
    ],
)
def test_outputs(example, wanted, options, expected):
    assert prune(example, wanted, **options).text == expected


def test_when_no_word_fits_the_output_is_empty_with_a_warning():
    result = prune(PROSE, "rose", max_bytes=3)
    assert (result.text, result.warnings) == (
        "",
        ("No word fits in 3 bytes, so the output is empty.",),
    )


def test_phrases_that_cannot_fit_are_named_with_the_limit():
    with pytest.raises(InputError, match='"Mary Ann" within the limit of 1 word'):
        prune(WALK, "", max_words=1, keep=("Mary Ann", "absent"))


def test_a_kept_phrase_outranks_a_negation_with_a_warning():
    result = prune(COUNCIL, "", max_words=1, keep=("approve",))
    assert result.text == "Approve."
    assert "negation" in result.warnings[0]


def test_a_ratio_is_not_rounded_up_by_floating_point():
    assert Options(ratio=0.28).most_words("word " * 25) == 7


@pytest.mark.parametrize(
    "options", [{"ratio": 0}, {"ratio": 50}, {"threshold": float("nan")}, {"max_words": 2.5}]
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InputError, match="must be"):
        Options(**options)
