"""Labels for documents, derived from their references. docs/headlines.md states the rules."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from treeprune.decoding.headlines import Headline, sentence_headlines
from treeprune.evaluation.rouge import HEADLINE_BYTES, mean_rouge, stems
from treeprune.text.opening import ParsedArticle
from treeprune.text.tokens import Token

EXTRACTED_A_SUMMARY = 3
# A word is worth less in all than the gap at which a score overrules the grammar.
_WORD, _PAIR = 0.4, 0.15


def derived_headline(article: ParsedArticle, references: Sequence[str]) -> Headline:
    """Prune each sentence towards the references' words, and take the best by ROUGE-1 and 2."""
    wanted = [stems(reference) for reference in references]
    worth = [value for tokens in article.sentences for value in _worth(tokens, wanted)]

    def recall(headline: Headline) -> tuple[bool, float]:
        scores = mean_rouge([headline.text], [references])
        return bool(headline.text), scores["rouge_1"] + scores["rouge_2"]

    return max(sentence_headlines(article, worth, HEADLINE_BYTES), key=recall)


def _worth(tokens: Sequence[Token], wanted: Sequence[Sequence[str]]) -> list[float]:
    """A word counts no more often than a reference has it, and first where its neighbours fit."""
    pairs = {pair for reference in wanted for pair in pairwise(reference)}
    left = Counter[str]()
    for reference in wanted:
        left |= Counter(reference)
    own = {n: found for n, token in enumerate(tokens) if (found := stems(token.text))}
    links = Counter[int]()
    for before, after in pairwise(own):
        if (own[before][-1], own[after][0]) in pairs:
            links.update((before, after))
    worth = [0.0] * len(tokens)
    for n in sorted(own, key=lambda n: -links[n]):
        if any(left[stem] > 0 for stem in own[n]):
            worth[n] = _WORD + _PAIR * links[n]
            left.subtract(own[n])
    return worth


def derived_extract(sentences: Sequence[Sequence[Token]], summaries: Sequence[str]) -> list[bool]:
    """For each summary, add sentences while they raise the F1 of its words and word pairs."""
    grams = [_grams(" ".join(token.text for token in tokens)) for tokens in sentences]
    chosen: set[int] = set()
    for wanted in map(_grams, summaries):
        extract: set[object] = set()
        for _ in range(EXTRACTED_A_SUMMARY):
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
