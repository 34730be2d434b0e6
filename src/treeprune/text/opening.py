"""Find the opening of a document, which is all that a headline model reads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import Token
from treeprune.trees.tree import Tree

LONGEST_OPENING = 2000
MOST_SENTENCES = 200
_OVERRUN_WORDS = 120
"""The last sentence may run this many words past the opening, and is then cut."""
_LONGEST_SENTENCE = 3000
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class ParsedArticle:
    text: str
    sentences: Sequence[Sequence[Token]]
    """These are the opening sentences, which a model reads."""
    tree: Tree
    """This is the DS tree of those sentences."""


def opening_sentences(text: str, words: int) -> list[list[Token]]:
    """Return the sentences that start within the first `words` words."""
    spans = [word.span() for word in islice(_WORD.finditer(text), words + _OVERRUN_WORDS)]
    sentences = split_sentences(text[: spans[-1][1]]) if spans else []
    sentences = [sentence[:_LONGEST_SENTENCE] for sentence in sentences]
    return sentences[: opening_count(text, sentences, words)]


def opening_count(text: str, sentences: Sequence[Sequence[Token]], words: int) -> int:
    first_beyond = next(islice(_WORD.finditer(text), words, None), None)
    end = first_beyond.start() if first_beyond else len(text)
    return min(MOST_SENTENCES, sum(sentence[0].start < end for sentence in sentences))


def starts_paragraph(text: str, sentences: Sequence[Sequence[Token]]) -> list[bool]:
    """Say which sentences start a paragraph. In unwrapped text, one line break is enough."""
    ends = [0, *(sentence[-1].end for sentence in sentences)]
    return [
        not end or "\n" in text[end : s[0].start] for end, s in zip(ends, sentences, strict=False)
    ]
