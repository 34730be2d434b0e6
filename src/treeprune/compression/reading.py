"""Turn raw texts into tokens and trees, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from treeprune.errors import UnanswerableError
from treeprune.files import limits
from treeprune.parsing.parser import Parser
from treeprune.text.sentences import split_sentences
from treeprune.text.tokens import Token, plain_forms, tokenize
from treeprune.trees.tree import Tree

BATCH_TEXTS = 512
BATCH_CHARACTERS = 80_000


@dataclass(frozen=True)
class ParsedText:
    text: str
    sentences: Sequence[Sequence[Token]]
    trees: Sequence[Tree]
    """The trees' words are spelt as models read them."""


def parse_texts(
    parser: Parser, texts: Iterable[str], *, one_sentence_each: bool = False
) -> Iterator[ParsedText]:
    for batch in text_batches(texts, split=not one_sentence_each):
        yield from parse_batch(parser, batch, one_sentence_each)


def parse_batch(
    parser: Parser, texts: Sequence[str], one_sentence_each: bool = False
) -> list[ParsedText]:
    split = [_sentences(text, one_sentence_each) for text in texts]
    forms = [plain_forms([token.text for token in s]) for text in split for s in text]
    trees = iter(parser.parse(forms))
    return [
        ParsedText(text, sentences, list(islice(trees, len(sentences))))
        for text, sentences in zip(texts, split, strict=True)
    ]


def _sentences(text: str, is_one: bool) -> list[list[Token]]:
    return [tokenize(text)] if is_one and text.strip() else split_sentences(text)


def text_batches(
    texts: Iterable[str], *, whole: bool = True, split: bool = True
) -> Iterator[list[str]]:
    """Group texts into batches that start small and grow, so that the first result comes quickly.

    The limit on a sentence's length is checked only if the texts will be read `whole`.
    """
    batch: list[str] = []
    characters, wanted = 0, 1
    for text in texts:
        if fault := _why_unreadable(text, whole=whole, split=split):
            # The texts before the faulty one still get their results.
            yield from [batch] if batch else []
            raise UnanswerableError(fault)
        batch.append(text)
        characters += len(text)
        if len(batch) == wanted or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters, wanted = [], 0, min(4 * wanted, BATCH_TEXTS)
    if batch:
        yield batch


def _why_unreadable(text: object, *, whole: bool, split: bool) -> str | None:
    if not isinstance(text, str):
        return f"A text must be a string, not {type(text).__name__}."
    if len(text) > (most := limits.RECORD_CHARACTERS):
        return f"The text has more than the limit of {most:,} characters. Split it."
    most = limits.SENTENCE_TOKENS
    if whole and len(text) > most and any(len(s) > most for s in _sentences(text, not split)):
        return f"A sentence has more than the limit of {most:,} tokens. Part it with blank lines."
    return None
