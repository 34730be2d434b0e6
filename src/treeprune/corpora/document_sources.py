"""Corpora of whole documents with headlines or summaries: Wikinews, GUM and the user's own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import accumulate, compress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from treeprune.corpora import splits
from treeprune.corpora.articles import Article, article_of, letters, without_title
from treeprune.corpora.rows import bare_name, read_article_rows
from treeprune.corpora.sources import Source
from treeprune.errors import InputError
from treeprune.files.locations import data_folder
from treeprune.files.text import read_lines
from treeprune.registry import register
from treeprune.text.opening import LONGEST_OPENING
from treeprune.text.tokens import Token
from treeprune.trees.discourse import with_units

if TYPE_CHECKING:
    from treeprune.parsing.gum import GumDocument


@dataclass(frozen=True, kw_only=True)
class Documents(Source, ABC):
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
        """Return the documents of each split."""

    def more_headlines(self) -> list[str]:
        """Return headlines without articles, for a language model."""
        return []


@register("corpus", "articles")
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
                found[split].append(without_title(article_of(row, path.parent)))
        for split in (split for split, members in found.items() if not members):
            raise InputError(f"{self._location()}: the {split} split is empty. Add more rows.")
        return found

    def more_headlines(self) -> list[str]:
        path = self._location() / "headlines.txt"
        return [line for line in read_lines(path) if line.strip()] if path.is_file() else []


@register("corpus", "wikinews")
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


@register("corpus", "gum")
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
