"""Gather the language model's text, none of it held out, and fit the model."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from treeprune.corpora.articles import Article, letters
from treeprune.corpora.corpus import Corpus
from treeprune.corpora.document_sources import Documents
from treeprune.corpora.mixing import named_source
from treeprune.corpora.sources import Source
from treeprune.corpora.wording import words_of
from treeprune.errors import InputError
from treeprune.files.locations import cached, fingerprint
from treeprune.models.statistical.language import LanguageModel
from treeprune.models.statistical.ngrams import (
    Ngrams,
    frequent_words,
    kneser_ney,
    read_arpa,
    write_arpa,
)
from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import plain_forms
from treeprune.training.documents import fingerprints, held_apart

log = logging.getLogger(__name__)
Sentences = list[list[str]]


@dataclass(frozen=True)
class LanguageText:
    """For a corpus of sentences, the sources are general text and the compressions are short."""

    sources: Sentences
    prose: list[str]
    short: Sentences
    validation: Sentences
    is_of_headlines: bool


def gather_text(
    source: Source, corpus: Corpus, also_read: Sequence[str], *, is_a_fold: bool
) -> LanguageText:
    is_of_headlines = isinstance(source, Documents)
    if isinstance(source, Documents):
        splits = held_apart(
            _as_split_in(corpus, source.articles()) if is_a_fold else source.articles()
        )
        held_out = {k for each in splits["validation"] + splits["test"] for k in fingerprints(each)}
        texts = [article.text for article in splits["train"]]
        lines = [line for article in splits["train"] for line in article.references]
        lines += [line for line in source.more_headlines() if letters(line) not in held_out]
        short = [words_of(line) for line in dict.fromkeys(lines)]
        wanted = [words_of(line) for article in splits["validation"] for line in article.references]
    else:
        held_out, texts = set(), []
        short, wanted = ([e.reference for e in own] for own in (corpus.train, corpus.validation))
    sources = [] if is_of_headlines else [example.source for example in corpus.train]
    texts += [a.text for a in _more_articles(also_read) if not held_out & fingerprints(a)]
    return LanguageText(sources, texts, short, wanted, is_of_headlines)


def fit_language(text: LanguageText, general_path: str | None) -> LanguageModel:
    """`general_path` is an ARPA file to use in place of our own model of general text."""
    sources, texts, short = text.sources, text.prose, text.short

    def spoken(sentences: Iterable[Sequence[str]]) -> Sentences:
        """Headlines have next to no punctuation, so their model passes over it."""
        return [
            [w.lower() for w in words if not text.is_of_headlines or any(map(str.isalnum, w))]
            for words in sentences
        ]

    def estimate() -> Ngrams:
        log.info("Counting trigrams; they are cached for next time.")
        prose = (plain_forms([t.text for t in s]) for own in texts for s in split_sentences(own))
        general = spoken(sources) + spoken(prose)
        return kneser_ney(general, frequent_words(general + spoken(short)))

    path = Path(general_path) if general_path else _cached([sources, texts, short], estimate)
    general = read_arpa(path)
    known = [[general.known(word) for word in words] for words in spoken(short)]
    return LanguageModel(general, kneser_ney(known, general.vocabulary())).tuned(
        spoken(text.validation)
    )


def _as_split_in(corpus: Corpus, splits: dict[str, list[Article]]) -> dict[str, list[Article]]:
    """Follow a fold's own splits. Articles that it did not label are for training."""
    found: dict[str, list[Article]] = {split: [] for split in splits}
    held_out = {
        example.article.text: split
        for split in ("validation", "test")
        for example in getattr(corpus, split)
    }
    for article in chain.from_iterable(splits.values()):
        found[held_out.get(article.text, "train")].append(article)
    return found


def _cached(content: object, estimate: Callable[[], Ngrams]) -> Path:
    name = f"ngrams/{fingerprint(content)[:32]}.arpa"
    return cached(name, lambda path: write_arpa(path, estimate()))


def _more_articles(names: Sequence[str]) -> Iterable[Article]:
    for name in names:
        source, _ = named_source(name, documents=True)
        if not isinstance(source, Documents):
            raise InputError(f"model.also_read takes corpora of documents, and {name} is none.")
        yield from source.articles()["train"]
