"""The result of compressing a text."""

from dataclasses import dataclass, field, replace

from treeprune.decoding.document import Document
from treeprune.decoding.options import Options
from treeprune.decoding.search.pruner import NoRoomError, Pruner, Pruning


@dataclass(frozen=True, slots=True)
class ScoredToken:
    """A scored token is a token of the source, where `text` is `source[start:end]`."""

    text: str
    start: int
    end: int
    probability: float
    keep: bool


@dataclass(frozen=True)
class Compression:
    """A compression holds the shortened `text`, its `source`, and each token's decision."""

    text: str
    source: str
    tokens: tuple[ScoredToken, ...] = field(repr=False)
    warnings: tuple[str, ...]
    _document: Document = field(repr=False, compare=False)
    _options: Options = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        from treeprune.compression.picture import fragment

        return fragment(self)


def compress_document(document: Document, options: Options) -> Compression:
    if document.tokens:
        pruner = Pruner(document, keep=options.keep, constraints=options.constraints)
        return build_result(document, options, pruner.prune(options))
    fits = options.max_bytes is None or len(document.text.encode()) <= options.max_bytes
    return build_result(document, options, Pruning(document.text if fits else "", ()))


def at_other_lengths(result: Compression, *, most: int) -> list[Compression]:
    """Compress the same text under up to `most` word limits, evenly spaced up to its length."""
    document, options = result._document, result._options
    words = len(document.text.split())
    if not words:
        return [result]
    pruner = Pruner(document, keep=options.keep, constraints=options.constraints)
    results = []
    for limit in sorted({-(-words * step // most) for step in range(1, most + 1)}):
        limited = replace(options, threshold=None, ratio=None, max_bytes=None, max_words=limit)
        try:
            results.append(build_result(document, limited, pruner.prune(limited)))
        except NoRoomError:
            continue
    return results


def build_result(
    document: Document, options: Options, pruning: Pruning, *, source: str | None = None
) -> Compression:
    """Build a pruning's result. Pass the whole text as `source` if `document` is its opening."""
    tokens = tuple(
        ScoredToken(token.text, token.start, token.end, probability, keep)
        for token, probability, keep in zip(
            document.tokens, document.probabilities, pruning.keep, strict=True
        )
    )
    return Compression(
        pruning.text, source or document.text, tokens, pruning.warnings, document, options
    )
