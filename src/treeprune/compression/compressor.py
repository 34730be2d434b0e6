"""The Compressor: raw text in, shorter text out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from treeprune.compression.overlap import overlapped
from treeprune.compression.reading import ParsedText, parse_batch, text_batches
from treeprune.compression.result import Compression, compress_document
from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.errors import InputError
from treeprune.files.devices import find_device
from treeprune.models.scorer import Hint, Scorer
from treeprune.models.storage import load_model, locate_model
from treeprune.parsing.parser import Parser
from treeprune.parsing.storage import load_parser
from treeprune.trees.batching import batches_by_length

PART_CHARACTERS = 4000


class Compressor:
    """Shortens English text by deleting words. Get one from `Compressor.load`."""

    def __init__(self, network: Scorer, parser: Parser) -> None:
        self._network, self._parser = network, parser

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "packaged",
        *,
        parser: str | os.PathLike[str] = "packaged",
        device: str = "auto",
    ) -> "Compressor":
        """Load the packaged model, a `model/` folder, or a run's best seed on validation."""
        place = find_device(device)
        network = load_model(locate_model(model)).for_inference(place)
        return cls(network, load_parser(str(Path(parser)), device=place))

    def compress(
        self,
        text: str,
        *,
        threshold: float | None = None,
        ratio: float | None = None,
        max_words: int | None = None,
        max_bytes: int | None = None,
        keep: Iterable[str] = (),
        constraints: bool = True,
    ) -> Compression:
        """Compress one text, of any number of sentences.

        `ratio`, `max_words` and `max_bytes` are hard limits on the output. With none of them,
        tokens stay at or above `threshold`, by default 0.5. The phrases in `keep` survive.
        `constraints=False` turns the grammar and negation rules off.
        """
        (result,) = self.compress_all(
            [text],
            threshold=threshold,
            ratio=ratio,
            max_words=max_words,
            max_bytes=max_bytes,
            keep=keep,
            constraints=constraints,
        )
        return result

    def compress_all(
        self,
        texts: Iterable[str],
        *,
        threshold: float | None = None,
        ratio: float | None = None,
        max_words: int | None = None,
        max_bytes: int | None = None,
        keep: Iterable[str] = (),
        constraints: bool = True,
    ) -> Iterator[Compression]:
        """`compress` for many texts: batched, lazy and in order."""
        if isinstance(texts, str):
            raise InputError("compress_all takes many texts. For one, call compress.")
        options = Options(
            threshold=threshold,
            ratio=ratio,
            max_words=max_words,
            max_bytes=max_bytes,
            keep=(keep,) if isinstance(keep, str) else tuple(keep),
            constraints=constraints,
        )
        return chain.from_iterable(self._compress(batch, options) for batch in text_batches(texts))

    def _compress(self, texts: Sequence[str], options: Options) -> Iterator[Compression]:
        parts = batches_by_length([len(text) for text in texts], PART_CHARACTERS)
        outcomes = overlapped(
            parts,
            lambda part: parse_batch(self._parser, [texts[n] for n in part]),
            lambda parsed: [_outcome(each, options) for each in self._score(parsed, options)],
        )
        in_place = dict(zip(chain(*parts), chain(*outcomes), strict=True))
        for outcome in (in_place[n] for n in range(len(texts))):
            if isinstance(outcome, InputError):
                raise outcome
            yield outcome

    def _score(self, texts: Sequence[ParsedText], options: Options) -> Iterator[Document]:
        trees = [tree for text in texts for tree in text.trees]
        rates = [options.most_kept(text.text) for text in texts]
        hints = [Hint(rate=r) for text, r in zip(texts, rates, strict=True) for _ in text.trees]
        predictions = iter(self._network.predict(trees, hints))
        for text in texts:
            own = islice(predictions, len(text.trees))
            yield Document(
                text.text,
                tuple(chain.from_iterable(text.sentences)),
                tuple(text.trees),
                tuple(p for prediction in own for p in prediction.probabilities),
            )


def _outcome(document: Document, options: Options) -> Compression | InputError:
    """An error waits for its text's turn, so that the texts before it are still answered."""
    try:
        return compress_document(document, options)
    except InputError as error:
        return error
