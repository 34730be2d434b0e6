"""Labels for documents, derived from their references. docs/headlines.md states the rules."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from treeprune.decoding.headlines import Headline, sentence_headlines
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge, stems
from treeprune.text.opening import ParsedArticle
from treeprune.text.tokens import Token

MAX_SENTENCES_PER_SUMMARY = 3
# A word's total value stays below the margin at which a score overrules the grammar.
_WORD_VALUE, _BIGRAM_VALUE = 0.4, 0.15


def derived_headline(article: ParsedArticle, references: Sequence[str]) -> Headline:
    """Prune each sentence towards the references' words, and take the best by ROUGE-1 and 2."""
    wanted = [stems(reference) for reference in references]
    values = [value for tokens in article.sentences for value in _token_values(tokens, wanted)]

    def recall(headline: Headline) -> tuple[bool, float]:
        scores = mean_rouge([headline.text], [references])
        return bool(headline.text), scores["rouge_1"] + scores["rouge_2"]

    return max(sentence_headlines(article, values, HEADLINE_BYTES), key=recall)


def _token_values(tokens: Sequence[Token], wanted: Sequence[Sequence[str]]) -> list[float]:
    """Give a value to each token that is in a reference, with a bonus for each shared bigram.

    A word counts no more often than one reference has it. Its occurrences with the most shared
    bigrams count first.
    """
    pairs = {pair for reference in wanted for pair in pairwise(reference)}
    left = Counter[str]()
    for reference in wanted:
        left |= Counter(reference)
    own = {n: found for n, token in enumerate(tokens) if (found := stems(token.text))}
    links = Counter[int]()
    for before, after in pairwise(own):
        if (own[before][-1], own[after][0]) in pairs:
            links.update((before, after))
    values = [0.0] * len(tokens)
    for n in sorted(own, key=lambda n: -links[n]):
        if any(left[stem] > 0 for stem in own[n]):
            values[n] = _WORD_VALUE + _BIGRAM_VALUE * links[n]
            left.subtract(own[n])
    return values


def derived_extract(sentences: Sequence[Sequence[Token]], summaries: Sequence[str]) -> list[bool]:
    """For each summary, add sentences while they raise the F1 of its words and word pairs."""
    grams = [_grams(" ".join(token.text for token in tokens)) for tokens in sentences]
    chosen: set[int] = set()
    for wanted in map(_grams, summaries):
        extract: set[object] = set()
        for _ in range(MAX_SENTENCES_PER_SUMMARY):
            scores = [_f1(extract | own, wanted) for own in grams]
            if extract and max(scores) <= _f1(extract, wanted):
                break
            chosen.add(best := scores.index(max(scores)))
            extract |= grams[best]
    return [number in chosen for number in range(len(sentences))]


def _grams(text: str) -> set[object]:
    words = stems(text)
    return set(chain(words, pairwise(words)))


def _f1(found: set[object], wanted: set[object]) -> float:
    return 2 * len(found & wanted) / max(len(found) + len(wanted), 1)
