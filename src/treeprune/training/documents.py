"""Turn a corpus of documents into examples: a DS tree for each, with derived labels."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from treeprune.corpora.articles import Article, letters
from treeprune.corpora.corpus import Corpus, Example
from treeprune.corpora.document_sources import Documents
from treeprune.corpora.loading import trees_checksum
from treeprune.errors import InputError
from treeprune.evaluation.derived_labels import derived_extract, derived_headline
from treeprune.files.locations import cached, fingerprint
from treeprune.files.records import read_json
from treeprune.parsing.articles import Opening, parse_articles
from treeprune.parsing.corpus_trees import check_parser, parse_corpus
from treeprune.parsing.discourse import load_discourse_parser
from treeprune.text.opening import ParsedArticle, opening_count, opening_sentences
from treeprune.text.tokens import Token
from treeprune.trees.tree import Tree

log = logging.getLogger(__name__)
LABEL_RULES = 1
"""This is part of the key of cached labels. Raise it when they are derived in another way."""


def load_documents(source: Documents, *, annotator: int, parser: str) -> Corpus:
    source.summary_index(annotator)
    splits = held_apart(source.articles())
    splits["train"] = splits["train"][: source.most]
    if source.labels != "extracts" and any(article.extract for article in splits["train"]):
        log.warning("warning: the rows' extracts are labels only with corpus.labels=extracts.")
    has_trees = splits["test"][0].syntax is not None
    parser = {"auto": "given" if has_trees else "packaged"}.get(parser, parser)
    if parser == "none" or (parser == "given" and not has_trees):
        raise InputError(f"parser={parser} is impossible: these documents need parser=packaged.")
    if parser != "given":
        check_parser(parser)
    examples = {split: _examples(source, own, parser) for split, own in splits.items()}
    content = {
        split: [[each.id, each.source, each.headlines, source.labels] for each in own]
        for split, own in examples.items()
    }
    trees = (each.tree for own in examples.values() for each in own)
    given = [
        [each.extract, each.discourse and [each.discourse.labels, each.discourse.parents]]
        for own in splits.values()
        for each in own
    ]
    return Corpus(
        title=source.title(annotator),
        parser=parser,
        checksum=fingerprint(content),
        added_checksums=(),
        trees_checksum=fingerprint([trees_checksum(parser, trees), given]),
        opening=source.opening,
        **examples,
    )


def fingerprints(article: Article) -> set[str]:
    """Two articles are one if they share a headline, or how they start."""
    return {letters(article.text[:400])[:200], *map(letters, article.references)} - {""}


def held_apart(splits: dict[str, list[Article]]) -> dict[str, list[Article]]:
    held_out = {key for each in splits["validation"] + splits["test"] for key in fingerprints(each)}
    train = [article for article in splits["train"] if held_out.isdisjoint(fingerprints(article))]
    if not train:
        raise InputError("Every training document is also held out. Give others.")
    if len(train) < len(splits["train"]):
        log.info(
            "Left out %d training documents that are held out.", len(splits["train"]) - len(train)
        )
    return splits | {"train": train}


def _examples(source: Documents, articles: Sequence[Article], parser: str) -> tuple[Example, ...]:
    parsed = _parsed(articles, source.opening, parser)
    if source.labels == "extracts":
        labels = list(map(_extract_labels, articles, parsed))
    else:
        labels = _headline_labels(articles, parsed)
    return tuple(
        Example(article.id, own.tree, tuple(keep), source.title(1), own, article.references)
        for article, own, keep in zip(articles, parsed, labels, strict=True)
    )


def _opening(article: Article, words: int) -> Sequence[Sequence[Token]]:
    if article.sentences is None:
        return opening_sentences(article.text, words)
    return article.sentences[: opening_count(article.text, article.sentences, words)]


def _parsed(articles: Sequence[Article], words: int, parser: str) -> list[ParsedArticle]:
    openings = [Opening(each.text, _opening(each, words), each.discourse) for each in articles]

    def parse_sentences(sentences: list[list[str]]) -> list[Tree]:
        if parser != "given":
            return parse_corpus(sentences, parser=parser)
        given = zip(articles, openings, strict=True)
        return [tree for each, own in given for tree in (each.syntax or ())[: len(own.sentences)]]

    return parse_articles(openings, parse_sentences, load_discourse_parser())


def _extract_labels(article: Article, parsed: ParsedArticle) -> list[bool]:
    """A sentence stays whole if any part of it is in the extract."""
    sentences = parsed.sentences
    if not article.extract:
        chosen = derived_extract(sentences, article.references)
    else:
        whole, start, chosen = letters(article.text), 0, []
        spans = []
        for passage in article.extract:
            if (found := whole.find(letters(passage))) < 0:
                raise InputError(
                    f'{article.place}: the extract "{passage[:40]}" is not in the text. Copy it '
                    "from there word for word."
                )
            spans.append((found, found + len(letters(passage))))
        for tokens in sentences:
            stop = start + len(letters("".join(token.text for token in tokens)))
            chosen.append(any(first < stop and start < last for first, last in spans))
            start = stop
    return [stays for tokens, stays in zip(sentences, chosen, strict=True) for _ in tokens]


def _headline_labels(
    articles: Sequence[Article], parsed: Sequence[ParsedArticle]
) -> list[list[bool]]:
    pairs = [(own, article.references) for own, article in zip(parsed, articles, strict=True)]

    def derive(path: Path) -> None:
        log.info("Deriving labels for %d documents; they are cached for next time.", len(pairs))
        path.write_text(json.dumps([derived_headline(*pair).keep for pair in pairs]), "utf-8")

    content = [[own.text, own.tree.labels, own.tree.parents, wanted] for own, wanted in pairs]
    key = fingerprint([LABEL_RULES, content])
    labels: list[list[bool]] = read_json(cached(f"labels/{key[:32]}.json", derive))
    return labels
