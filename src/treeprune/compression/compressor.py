"""The Compressor: raw text in, shorter text out."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from treeprune.compression.reading import parse_texts
from treeprune.compression.result import Compression, compress_document
from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.files.devices import find_device
from treeprune.files.errors import InputError
from treeprune.models.neural.scorer import Hint, Scorer
from treeprune.models.storage import load_model, locate_model
from treeprune.parsing.parser import Parser
from treeprune.parsing.storage import load_parser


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
        return (compress_document(document, options) for document in self._score(texts, options))

    def _score(self, texts: Iterable[str], options: Options) -> Iterator[Document]:
        for batch in parse_texts(self._parser, texts):
            trees = [tree for text in batch for tree in text.trees]
            rates = [options.most_kept(text.text) for text in batch]
            hints = [Hint(rate=r) for text, r in zip(batch, rates, strict=True) for _ in text.trees]
            predictions = iter(self._network.predict(trees, hints))
            for text in batch:
                own = islice(predictions, len(text.trees))
                yield Document(
                    text.text,
                    tuple(chain.from_iterable(text.sentences)),
                    tuple(text.trees),
                    tuple(p for prediction in own for p in prediction.probabilities),
                )
