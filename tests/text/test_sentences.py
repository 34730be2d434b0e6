from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import tokenize

PIECES = [*".?!\"'“”()-,🎉", " ", " ", "\n", "\n\n", "The", "he", "Dr.", "U.S.", "1.", "[2]"]
TEXTS = st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


# A bar marks each boundary.
@pytest.mark.parametrize(
    "marked",
    [
        "It rained. |Did it? |Yes! |40 roads closed.",
        '"Why?" he asked. |"Why not?" Ann asked. |"Stop!" |Nobody did.',
        "Dr. Okafor of the U.S. Geological Survey came at 6 a.m. on Jan. 4. |She left.",
        "He moved to the U.S. |The rest stayed with J. K. Lee in St. Louis.",
        "She said “go.” |(He went.) |It was late (really!) Tom thought.",
        "`` It is over . '' |He left . |\" Good . \" |Fine .",
        "Well... Maria knew... |But why?",
        "It holds ten fl. ounces.",
        "i went home. |then i slept.",
        "It opened.[1][2] |It closed.",
        "We won! 🎉 |See you. :)",
        "A title\n \n|Hard-wrapped by\r\nAnn, aged\n25. |Dr.\r\n\r\n|next",
        "Bring:\n|- bread\n|* milk, which\n  is cold\n|• tea",
        "Steps:\n|1. Open it\n|2. Shut it. |Wait\n|3) Leave",
        "No space.Means no boundary.",
    ],
)
def test_boundaries(marked):
    text = marked.replace("|", "")
    found = [text[sentence[0].start : sentence[-1].end] for sentence in split_sentences(text)]
    assert found == [sentence.strip() for sentence in marked.split("|")]


@pytest.mark.parametrize("text", ["", " \n\n\t"])
def test_blank_text_has_no_sentences(text):
    assert split_sentences(text) == []


@seeded
@given(TEXTS)
def test_sentences_partition_the_tokens_at_whitespace(text):
    sentences = split_sentences(text)
    assert all(sentences)
    assert [token for sentence in sentences for token in sentence] == tokenize(text)
    for left, right in pairwise(sentences):
        assert text[left[-1].end : right[0].start].isspace()


@seeded
@given(TEXTS, TEXTS)
def test_no_sentence_crosses_a_blank_line(before, after):
    for sentence in split_sentences(f"{before}\n\n{after}"):
        assert sentence[-1].end <= len(before) or sentence[0].start > len(before)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Harbour plan\nThe council approved a plan to rebuild the wall.", 2),
        ("Intro.\n\n## Harbour plan approved\nIt is.", 3),
        (
            "The council approved a plan from the firm of\nSmith and Sons to rebuild the old wall.",
            1,
        ),
    ],
)
def test_a_title_on_its_own_line_is_a_sentence_and_a_wrapped_line_is_not(text, count):
    assert len(split_sentences(text)) == count
