"""ROUGE recall as DUC measured it: on stems, with the output cut at 75 bytes."""

from collections.abc import Sequence
from functools import cache, lru_cache
from statistics import fmean
from typing import Any

HEADLINE_BYTES = 75
ROUGE_NAMES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}


@cache
def _tokenizer() -> Any:
    from rouge_score.tokenizers import DefaultTokenizer  # It imports NLTK, which is slow.

    return DefaultTokenizer(use_stemmer=True)


@lru_cache(maxsize=100_000)
def _stems_of_word(word: str) -> list[str]:
    return list(_tokenizer().tokenize(word))


def stems(text: str) -> list[str]:
    return [stem for word in text.split() for stem in _stems_of_word(word)]


class _Stemmer:
    tokenize = staticmethod(stems)


@cache
def _scorer() -> Any:
    from rouge_score.rouge_scorer import RougeScorer

    return RougeScorer(list(ROUGE_NAMES.values()), tokenizer=_Stemmer())


def first_bytes(text: str, most: int = HEADLINE_BYTES) -> str:
    return " ".join(text.split()).encode(errors="replace")[:most].decode(errors="ignore")


def rouge_recall(output: str, reference: str, most: int = HEADLINE_BYTES) -> dict[str, float]:
    scores = _scorer().score(reference, first_bytes(output, most))
    return {ours: 100 * scores[theirs].recall for ours, theirs in ROUGE_NAMES.items()}


def mean_rouge(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> dict[str, float]:
    """Average the recall over each document's references, and then over the documents."""
    rows = [
        [rouge_recall(output, reference) for reference in own]
        for output, own in zip(outputs, references, strict=True)
    ]
    return {name: fmean(fmean(each[name] for each in row) for row in rows) for name in ROUGE_NAMES}
