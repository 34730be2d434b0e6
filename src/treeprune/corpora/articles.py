"""A document with its references, from a row and without its title."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from pathlib import Path

from treeprune.corpora.rows import Row, read_article_rows
from treeprune.errors import InputError
from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import Token
from treeprune.trees.discourse import merge_units, with_units
from treeprune.trees.discourse_files import read_discourse
from treeprune.trees.tree import Tree

_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Article:
    id: str
    text: str
    """Without its title."""
    references: tuple[str, ...]
    place: str
    extract: tuple[str, ...] = ()
    """Passages that someone chose as its summary."""
    sentences: Sequence[Sequence[Token]] | None = None
    """These come with a given discourse tree, which has a leaf for each."""
    discourse: Tree | None = None
    syntax: Sequence[Tree] | None = None


def letters(text: str) -> str:
    """A text, whatever its case, tokens and punctuation."""
    return _NOT_A_LETTER.sub("", text.casefold())


def read_articles(path: Path) -> list[Article]:
    """A file's documents, whatever their splits, and with their titles."""
    return [article_of(row, path.parent) for row in read_article_rows(path)]


def article_of(row: Row, folder: Path) -> Article:
    article = Article(row.id, row.text, row.summaries, row.place, row.extract)
    if not row.discourse:
        return article
    units = read_discourse(folder / row.discourse)
    text = " ".join(units.words())
    *starts, _ = accumulate((len(unit) + 1 for unit in units.words()), initial=0)
    sentences = list(_joined_within_units(split_sentences(text), set(starts)))
    ends = [sentence[-1].end for sentence in sentences]
    discourse = merge_units(units, [bisect_right(ends, start) for start in starts])
    return replace(article, text=text, sentences=sentences, discourse=discourse)


def _joined_within_units(sentences: list[list[Token]], starts: set[int]) -> Iterator[list[Token]]:
    """A sentence can only end where a unit does."""
    firsts = [n for n, sentence in enumerate(sentences) if not n or sentence[0].start in starts]
    for first, stop in zip(firsts, [*firsts[1:], len(sentences)], strict=True):
        yield list(chain(*sentences[first:stop]))


def without_title(article: Article) -> Article:
    """A text that opens with its own headline would give the answer away."""
    title = max((_title_length(article.text, each) for each in article.references), default=0)
    if not title or article.extract:
        return article
    if not article.text[title:].strip():
        raise InputError(
            f"{article.place}: the text holds nothing but its headline. Remove the row."
        )
    if article.sentences is None or article.discourse is None:
        return replace(article, text=article.text[title:].lstrip())
    # Blanks in its place leave the later tokens where they are.
    later = [[token for token in own if token.start >= title] for own in article.sentences]
    return replace(
        article,
        text=" " * title + article.text[title:],
        sentences=list(filter(None, later)),
        discourse=with_units(article.discourse, list(map(bool, later))),
    )


def _title_length(text: str, headline: str) -> int:
    """The characters of a headline that opens the text, unless its sentence goes on."""
    words = re.findall(r"[^\W_]+", headline)
    title = re.match(r"[\W_]*" + r"[\W_]+".join(words) + r"\b[^\w\s]*", text, re.IGNORECASE)
    rest = text[title.end() :] if title and words else "x"
    goes_on = rest.lstrip(" ")[:1].islower() or (title and title[0].endswith(","))
    return title.end() if title and not goes_on else 0
