"""From the openings of documents to their DS trees, for training and for headlines alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from treeprune.parsing.discourse import DiscourseParser
from treeprune.text.opening import ParsedArticle, starts_paragraph
from treeprune.text.tokens import Token, plain_forms
from treeprune.trees.discourse import graft, with_units
from treeprune.trees.tree import Tree


@dataclass(frozen=True)
class Opening:
    text: str
    sentences: Sequence[Sequence[Token]]
    """The sentences that a model reads, from the start of the text."""
    discourse: Tree | None = None
    """The whole document's discourse tree, with a leaf for each sentence, if it came with one."""


def parse_articles(
    openings: Sequence[Opening],
    parse_sentences: Callable[[list[list[str]]], Sequence[Tree]],
    discourse_parser: DiscourseParser,
) -> list[ParsedArticle]:
    forms = [[plain_forms([t.text for t in s]) for s in opening.sentences] for opening in openings]
    trees, articles = iter(parse_sentences(list(chain(*forms)))), []
    for opening, words in zip(openings, forms, strict=True):
        text, sentences = opening.text, opening.sentences
        if whole := opening.discourse:
            discourse = with_units(whole, [n < len(words) for n in range(len(whole.leaves()))])
        else:
            discourse = discourse_parser.parse(words, starts_paragraph(text, sentences))
        tree = graft(discourse, list(islice(trees, len(sentences))))
        articles.append(ParsedArticle(text, sentences, tree))
    return articles
