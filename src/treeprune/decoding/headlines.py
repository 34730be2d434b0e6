"""Make a headline from word scores: the best pruning of any one sentence, on one line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from typing import Protocol, runtime_checkable

from treeprune.decoding.document import Document
from treeprune.decoding.rendering import render
from treeprune.decoding.rules.overruling import OVERRULING_MARGIN
from treeprune.decoding.search.goals import ByteLimit
from treeprune.decoding.search.pruner import Pruner
from treeprune.decoding.units import Role, Unit
from treeprune.text.opening import ParsedArticle
from treeprune.text.tokens import Token
from treeprune.trees.discourse import ungraft
from treeprune.trees.tree import Tree

MIN_PROBABILITY = 0.05
"""A word that no rule needs stays only if its probability is above this."""
HEADLINE_MARGIN = 0.5
"""Headline models are less confident than compressors, so a smaller margin overrules a parse."""
_ALSO_A_PAST_TENSE = re.compile(
    "[a-z]+ed|won|said|made|found|lost|left|held|hit|set|told|sold|met|sent|cut|struck"
)
_MARK_COST = 0.01
_CLOSERS = "\"'”’)]»"


@dataclass(frozen=True)
class Headline:
    text: str
    keep: tuple[bool, ...]
    """This says for each token of the article's sentences whether it is kept."""
    score: float = 0.0


@dataclass(frozen=True)
class HeadlineLimit(ByteLimit):
    """Under this byte limit a word's gain doesn't depend on its length, just as in ROUGE recall."""

    def gain(self, unit: Unit, probability: float) -> float:
        return probability - MIN_PROBABILITY if unit.role is Role.WORD else -_MARK_COST


@dataclass(frozen=True)
class Line:
    """A line holds some sentences of an article, spelt as they would be in a headline."""

    document: Document
    positions: Sequence[int]
    """These are the positions of the line's tokens among the article's tokens."""
    total: int

    def headline(self, pruner: Pruner, kept: Sequence[bool], score: float) -> Headline:
        tokens = chain(*(unit.tokens for unit in compress(pruner.units, kept)))
        staying = {self.positions[token] for token in tokens}
        keep = tuple(position in staying for position in range(self.total))
        return Headline(render(self.document, pruner.passages, kept), keep, score)


def keep_all_but_final_stop(tokens: Sequence[Token]) -> list[bool]:
    """Mark every token as kept except the final stop, even one inside a closing quote."""
    last = next((n for n in reversed(range(len(tokens))) if tokens[n].text.strip(_CLOSERS)), 0)
    return [not (n == last > 0 and token.text in (".", ":", ";")) for n, token in enumerate(tokens)]


def _in_past_tense(tree: Tree) -> tuple[Tree, list[bool]]:
    """Shorten "has closed" to "closed". Return the retagged tree and which words stay."""
    words, tags, leaves = tree.words(), tree.word_tags(), tree.leaves()
    labels, keep = list(tree.labels), [True] * len(words)
    for n in range(len(words) - 1):
        is_perfect = words[n] in ("has", "have") and tags[n] != "VB" and tags[n + 1] == "VBN"
        if is_perfect and _ALSO_A_PAST_TENSE.fullmatch(words[n + 1]):
            keep[n], labels[tree.parents[leaves[n + 1]]] = False, "VBD"
    return Tree(tuple(labels), tree.parents), keep


def build_line(
    article: ParsedArticle,
    trees: Sequence[Tree],
    chosen: Sequence[int],
    scores: Sequence[float],
    *,
    terse: bool = False,
) -> Line:
    """Join the chosen sentences, with single spaces and no full stops."""
    text, tokens, positions, pruned = "", [], [], []
    for number in chosen:
        sentence, keep = (
            article.sentences[number],
            keep_all_but_final_stop(article.sentences[number]),
        )
        first = sum(map(len, article.sentences[:number]))
        tree, needed = _in_past_tense(trees[number]) if terse else (trees[number], keep)
        keep = [both == (True, True) for both in zip(keep, needed, strict=True)]
        pruned.append(tree.pruned(keep))
        for n, token in compress(enumerate(sentence), keep):
            text += " " * (bool(text) and (not n or token.start > sentence[n - 1].end))
            tokens.append(Token(token.text, len(text), len(text) + len(token.text)))
            text += token.text
            positions.append(first + n)
    own = tuple(scores[position] for position in positions)
    return Line(Document(text, tuple(tokens), tuple(pruned), own), positions, len(scores))


def sentence_headlines(
    article: ParsedArticle, scores: Sequence[float], max_bytes: int, *, terse: bool = False
) -> Iterator[Headline]:
    """Yield the best headline that each sentence gives under the grammar rules."""
    _, trees = ungraft(article.tree)
    goal = HeadlineLimit(max_bytes)
    for number in range(len(trees)):
        line = build_line(article, trees, [number], scores, terse=terse)
        pruner = Pruner(
            line.document,
            keep=(),
            constraints=True,
            margin=HEADLINE_MARGIN if terse else OVERRULING_MARGIN,
        )
        kept = pruner.best(goal, [True] * len(pruner.units), [])
        gains = (goal.gain(*pair) for pair in zip(pruner.units, pruner.scores, strict=True))
        yield line.headline(pruner, kept, sum(compress(gains, kept)))


def best_headline(headlines: Iterable[Headline]) -> Headline:
    return max(headlines, key=lambda headline: (bool(headline.text), headline.score))


@runtime_checkable
class HeadlineSearcher(Protocol):
    """This kind of model doesn't score single words, so it runs its own search for headlines."""

    def headlines(self, articles: Sequence[ParsedArticle], max_bytes: int) -> list[Headline]: ...


def write_headlines(
    network: object,
    articles: Sequence[ParsedArticle],
    scores: Sequence[Sequence[float]],
    max_bytes: int,
) -> list[Headline]:
    """Return each article's headline. `scores` are the network's scores for its tokens."""
    if isinstance(network, HeadlineSearcher):
        return network.headlines(articles, max_bytes)
    pairs = zip(articles, scores, strict=True)
    return [best_headline(sentence_headlines(*pair, max_bytes, terse=True)) for pair in pairs]
