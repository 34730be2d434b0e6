"""Align pairs as people write them: untokenised, perhaps with a new capital and a final stop."""

from collections.abc import Collection, Iterator, Sequence

from treeprune.corpora.alignment import align
from treeprune.corpora.given_trees import neutral_spelling
from treeprune.text.tokens import plain_forms, tokenize


def words_of(text: str) -> list[str]:
    """Return a text's tokens, in the spelling that models read."""
    return plain_forms([token.text for token in tokenize(text)])


def comparable(words: Sequence[str]) -> list[str]:
    """Spell words so that case and the style of quotes make no difference."""
    return [neutral_spelling(word).casefold() for word in plain_forms(words)]


def align_written(words: Sequence[str], compression: str) -> tuple[bool, ...] | None:
    """Do what `align` does, but allow for case, tokenisation and an added final full stop."""
    source = comparable(words)
    known = set(source)
    # A word may be tokenised differently in its new place, as "Jan." is at the end of a sentence.
    for cut in (words_of, str.split):
        kept = list(_cut_like(known, _join_like(known, comparable(cut(compression)))))
        keep = align(source, kept) if kept else None
        if keep is None and kept[1:] and kept[-1] == ".":
            keep = align(source, kept[:-1])
        if keep is not None:
            return keep
    return None


def _join_like(source: Collection[str], words: Sequence[str]) -> list[str]:
    """Join neighbouring words that the source has only as one token, such as "£ 10"."""
    joined: list[str] = []
    for word in words:
        last = joined[-1] if joined else ""
        is_part = last not in source or word not in source
        if last and is_part and last + word in source and not (last[-1] + word[0]).isalnum():
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _cut_like(source: Collection[str], words: Sequence[str]) -> Iterator[str]:
    """Split words that the source lacks into ones that it has, but never between two letters."""
    for word in words:
        rest = word
        while rest:
            ends = range(len(rest), 0, -1)
            fits = (n for n in ends if rest[:n] in source and not _is_inside_word(rest, n))
            end = next(fits, len(rest))
            yield rest[:end]
            rest = rest[end:]


def _is_inside_word(text: str, position: int) -> bool:
    return position < len(text) and text[position - 1 : position + 1].isalnum()
