import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treeprune.text.tokens import Token, plain_forms, tokenize

PIECES = [
    *"ab1A.,;:!?'’‘\"“”`()[]<>-–—…$£%@/ \n\x1c\xa0\u200b\u200d\u0301🎉🇬",
    *["n't", "'s", "Dr.", "U.S.", "No.", "www.", "http://", ":)", "said"],
]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=300)

SPLITS = [
    ("I don't, won't, can’t and cannot.", "I do n't , wo n't , ca n’t and cannot ."),
    ("SHE'S sure they shouldn't've", "SHE 'S sure they should n't 've"),
    ("the players' and Jr.'s '90s", "the players ' and Jr. 's '90s"),
    ("$4.5m, £2,500 or 5%.", "$ 4.5m , £2,500 or 5 % ."),
    ("“Why?” (he asked)—twice--or so…", "“ Why ? ” ( he asked ) — twice -- or so …"),
    ("``Fine,'' 'he' said...", "`` Fine , '' ' he ' said ..."),
    ("No. 10 said no.", "No. 10 said no ."),
    ("So did I.", "So did I ."),
    ("red,green;blue", "red , green ; blue"),
    ("(See https://example.org/a_(b)?x=1&y=2).", "( See https://example.org/a_(b)?x=1&y=2 ) ."),
    ("Write to <a.b+c@example.org>.", "Write to < a.b+c@example.org > ."),
    ("<b>Done</b>.🎉🇬🇧🇫🇷", "<b> Done </b> . 🎉 🇬🇧 🇫🇷"),
]
WHOLE = (
    "3.5 1,000 11:15 -40 .5 1985/86 1985–86 80,000-ton Müller-Ångström O'Connor AT&T C++ #tag "
    "@name Dr. DR. U.S. U.S.-led a.m. Jan. Ph.D. e.g. J. :) :-( ;-) :D <3 ^_^ 👩🏽‍🚀 ❤️ 1️⃣ "
    "cafe\u0301 zero\u200bwidth soft\xadhyphen हिन्दी example.org/a?b=1 help@example.org -LRB-"
)


def words(text):
    return [token.text for token in tokenize(text)]


def test_offsets_count_characters():
    assert tokenize(" é\tdon’t") == [Token("é", 1, 2), Token("do", 3, 5), Token("n’t", 5, 8)]


@pytest.mark.parametrize(("text", "expected"), SPLITS)
def test_splits_as_the_corpora_do_and_leaves_tokenised_text_alone(text, expected):
    assert words(text) == expected.split()
    assert words(expected) == expected.split()


@pytest.mark.parametrize("word", WHOLE.split())
def test_stays_whole(word):
    assert words(f"see {word}, then") == ["see", word, ",", "then"]


@pytest.mark.parametrize("unit", ["a", "é-", "!", ".", "a.", "\u0301", "www.a"])
def test_a_huge_word_is_one_token(unit):
    assert len(tokenize(unit * 100_000 + unit[0])) == 1


@seeded
@given(TEXTS)
def test_tokens_cover_all_but_whitespace_once_and_in_order(text):
    tokens = tokenize(text)
    assert all(token.text and token.text == text[token.start : token.end] for token in tokens)
    covered = [index for token in tokens for index in range(token.start, token.end)]
    assert covered == [index for index, character in enumerate(text) if not character.isspace()]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("“ We do n’t ” — ‘ no ’ -- well …", "`` We do n't '' --- ' no ' --- well ..."),
        ('" Yes " or " no " ?', "`` Yes '' or `` no '' ?"),
        ('He said , " It is over .', "He said , `` It is over ."),
        ('It is over , " Ann said .', "It is over , '' Ann said ."),
        ('It is over " .', "It is over '' ."),
        ("cafe\u0301 soft\xadly \u200b 1985–86 - ---", "café softly \u200b 1985-86 - ---"),
    ],
)
def test_plain_forms(sentence, expected):
    assert plain_forms(sentence.split()) == expected.split()


@seeded
@given(TEXTS)
def test_plain_forms_keep_every_word_and_are_idempotent(text):
    for sentence in (words(text), text.split()):
        forms = plain_forms(sentence)
        assert len(forms) == len(sentence)
        assert all(form.split() == [form] for form in forms)
        assert plain_forms(forms) == forms
