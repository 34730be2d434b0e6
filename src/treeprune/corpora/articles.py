"""Corpora of whole documents with headlines or summaries: Wikinews, GUM and the user's own."""

import re
from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, compress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from treeprune.corpora import splits
from treeprune.corpora.rows import Row, bare_name, read_article_rows
from treeprune.corpora.sources import CORPORA, Source
from treeprune.files.errors import InputError
from treeprune.files.locations import data_folder
from treeprune.files.text import read_lines
from treeprune.trees.discourse import merge_units, with_units
from treeprune.trees.discourse_files import read_discourse
from treeprune.trees.opening import LONGEST_OPENING
from treeprune.trees.sentences import split_sentences
from treeprune.trees.tokens import Token
from treeprune.trees.tree import Tree

if TYPE_CHECKING:
    from treeprune.parsing.gum import GumDocument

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


@dataclass(frozen=True, kw_only=True)
class Documents(Source):
    labels: Literal["headlines", "extracts"] = "headlines"
    opening: int = 60
    most: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.opening <= LONGEST_OPENING:
            raise InputError(
                f"corpus.opening={self.opening} is impossible: give 1 to {LONGEST_OPENING} words."
            )
        if self.most is not None and self.most < 1:
            raise InputError(f"corpus.most={self.most} is impossible: give 1 or more, or null.")

    @abstractmethod
    def articles(self) -> dict[str, list[Article]]:
        """By split."""

    def more_headlines(self) -> list[str]:
        """For a language model."""
        return []


@CORPORA.register("articles")
@dataclass(frozen=True, kw_only=True)
class Articles(Documents):
    about = "Your own documents, with headlines, summaries or extracts"

    path: str | None = None

    def title(self, annotator: int) -> str:
        place = self._location()
        return place.resolve().name if place.is_dir() else bare_name(place)

    def _location(self) -> Path:
        if not self.path:
            raise InputError("corpus=articles needs a path. Pass corpus.path=FILE_OR_FOLDER.")
        return Path(self.path).expanduser()

    def files(self) -> list[Path]:
        place = self._location()
        return splits.split_files(place) if place.is_dir() else [place]

    def articles(self) -> dict[str, list[Article]]:
        found: dict[str, list[Article]] = {split: [] for split in splits.SPLITS}
        for path in self.files():
            rows = read_article_rows(path)
            named = self._location().is_dir() and splits.split_of_file(path)
            own = [named] * len(rows) if named else self.split(path, rows)
            for row, split in zip(rows, own, strict=True):
                found[split].append(_without_title(_article(row, path.parent)))
        for split in (split for split, members in found.items() if not members):
            raise InputError(f"{self._location()}: the {split} split is empty. Add more rows.")
        return found

    def more_headlines(self) -> list[str]:
        path = self._location() / "headlines.txt"
        return [line for line in read_lines(path) if line.strip()] if path.is_file() else []


@CORPORA.register("wikinews")
@dataclass(frozen=True, kw_only=True)
class Wikinews(Articles):
    about = "Wikinews articles and their headlines; bring your own copy"

    def title(self, annotator: int) -> str:
        return "Wikinews"

    @classmethod
    def availability(cls) -> str:
        return (
            "ready" if (folder := data_folder()) and (folder / "wikinews").is_dir() else "missing"
        )

    def _location(self) -> Path:
        folder = (data_folder() or Path("$TREEPRUNE_DATA")) / "wikinews"
        if not self.path and not folder.is_dir():
            raise InputError(
                f"Wikinews has no download. Put its train, validation and test rows in {folder}, "
                "or pass corpus.path=FOLDER. See docs/headlines.md."
            )
        return super()._location() if self.path else folder


@CORPORA.register("gum")
@dataclass(frozen=True, kw_only=True)
class Gum(Documents):
    about = "GUM's documents, with discourse trees and summaries; bring your own copy"

    labels: Literal["headlines", "extracts"] = "extracts"
    opening: int = LONGEST_OPENING

    def title(self, annotator: int) -> str:
        return "GUM"

    @classmethod
    def availability(cls) -> str:
        folder = data_folder()
        is_here = folder and any((folder / name).exists() for name in ("gum", "gum.tar.xz"))
        return "ready" if is_here else "missing"

    def articles(self) -> dict[str, list[Article]]:
        from treeprune.parsing.gum import read_gum

        return {split: list(map(self._article, own)) for split, own in read_gum().items()}

    def _article(self, document: "GumDocument") -> Article:
        keep = [letters("".join(t.words())) != letters(document.title) for t in document.sentences]
        keep[0] &= not document.opens_with_heading
        text, sentences = "", []
        syntax = list(compress(document.sentences, keep))
        for tree, is_new in zip(syntax, compress(document.starts_paragraph, keep), strict=True):
            text += "\n\n" if is_new and text else ""
            starts = accumulate((len(word) + 1 for word in tree.words()), initial=len(text))
            pairs = zip(tree.words(), starts, strict=False)
            sentences.append([Token(word, start, start + len(word)) for word, start in pairs])
            text += " ".join(tree.words()) + " "
        references = document.summaries if self.labels == "extracts" else (document.title,)
        discourse = with_units(document.discourse, keep)
        name = document.name
        return Article(name, text, references, name, (), sentences, discourse, syntax)


def read_articles(path: Path) -> list[Article]:
    """A file's documents, whatever their splits, and with their titles."""
    return [_article(row, path.parent) for row in read_article_rows(path)]


def _article(row: Row, folder: Path) -> Article:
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


def _without_title(article: Article) -> Article:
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
