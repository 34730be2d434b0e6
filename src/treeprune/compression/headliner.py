"""The Headliner: a document in, one line out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from treeprune.compression.reading import text_batches
from treeprune.compression.result import Compression, build_result
from treeprune.decoding.document import Document
from treeprune.decoding.headlines import Headline, write_headlines
from treeprune.decoding.options import EMPTY_INPUT, Options
from treeprune.decoding.search.pruner import Pruning
from treeprune.errors import InputError
from treeprune.evaluation.rouge import HEADLINE_BYTES
from treeprune.files.devices import find_device
from treeprune.models.scorer import Hint, Scorer
from treeprune.models.storage import load_model, locate_model, read_opening
from treeprune.parsing.articles import Opening, parse_articles
from treeprune.parsing.discourse import load_discourse_parser
from treeprune.parsing.parser import Parser
from treeprune.parsing.storage import load_parser
from treeprune.text.opening import ParsedArticle, opening_sentences
from treeprune.trees.discourse import ungraft

FIRST_SENTENCE = 8
"""The opening of a model that learnt from sentences: enough words to get past a dateline."""


class Headliner:
    """Prunes an English document to a headline. Get one from `Headliner.load`."""

    def __init__(self, network: Scorer, parser: Parser, opening: int | None) -> None:
        self._network, self._parser, self._opening = network, parser, opening
        self._discourse = load_discourse_parser()

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "packaged",
        *,
        parser: str | os.PathLike[str] = "packaged",
        device: str = "auto",
    ) -> "Headliner":
        """Load the packaged headline model, or any trained model's folder or run."""
        place, folder = find_device(device), locate_model(model, packaged_as="headliner")
        network = load_model(folder).for_inference(place)
        return cls(network, load_parser(str(Path(parser)), device=place), read_opening(folder))

    def headline(self, text: str, *, max_bytes: int = HEADLINE_BYTES) -> Compression:
        """The result's `tokens` are those of the opening sentences, which are all that is read."""
        (result,) = self.headline_all([text], max_bytes=max_bytes)
        if not result.tokens:
            raise InputError(f"{EMPTY_INPUT} Give it some text.")
        return result

    def headline_all(
        self, texts: Iterable[str], *, max_bytes: int = HEADLINE_BYTES
    ) -> Iterator[Compression]:
        """`headline` for many documents: batched, lazy and in order. An empty one only warns."""
        if isinstance(texts, str):
            raise InputError("headline_all takes many texts. For one, call headline.")
        Options(max_bytes=max_bytes or 0)
        return chain.from_iterable(
            self._answer(batch, max_bytes) for batch in text_batches(texts, whole=False)
        )

    def _answer(self, texts: Sequence[str], max_bytes: int) -> Iterator[Compression]:
        articles = self._parse([text for text in texts if text.strip()])
        scores = self._score(articles, max_bytes)
        headlines = write_headlines(self._network, articles, scores, max_bytes)
        answers = zip(articles, scores, headlines, strict=True)
        for text in texts:
            nothing = Document(text, (), (), ()), Options(), Pruning("", (), (EMPTY_INPUT,))
            yield _result(*next(answers), max_bytes) if text.strip() else build_result(*nothing)

    def _parse(self, texts: Sequence[str]) -> list[ParsedArticle]:
        words = self._opening or FIRST_SENTENCE
        openings = [Opening(text, opening_sentences(text, words)) for text in texts]
        return parse_articles(openings, self._parser.parse, self._discourse)

    def _score(self, articles: Sequence[ParsedArticle], max_bytes: int) -> list[list[float]]:
        if self._opening:
            return [p.probabilities for p in self._network.predict([a.tree for a in articles])]
        trees = [tree for article in articles for tree in ungraft(article.tree)[1]]
        sizes = (s[-1].end - s[0].start for article in articles for s in article.sentences)
        hints = [Hint(rate=min(1.0, max_bytes / size)) for size in sizes]
        predictions = iter(self._network.predict(trees, hints))
        own = (islice(predictions, len(article.sentences)) for article in articles)
        return [[score for each in found for score in each.probabilities] for found in own]


def _result(
    article: ParsedArticle, scores: Sequence[float], headline: Headline, max_bytes: int
) -> Compression:
    tokens = tuple(chain(*article.sentences))
    trees = tuple(ungraft(article.tree)[1])
    read = Document(article.text[: tokens[-1].end], tokens, trees, tuple(scores))
    warnings = () if headline.text else (f"No word fits in {max_bytes} bytes.",)
    pruning = Pruning(headline.text, headline.keep, warnings)
    return build_result(read, Options(max_bytes=max_bytes), pruning, source=article.text)
