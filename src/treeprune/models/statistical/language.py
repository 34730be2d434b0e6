"""The language model: general text and headlines, linearly interpolated (section 5)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from treeprune.models.statistical.ngrams import START, STOP, Ngrams

_MIN_PROBABILITY = 1e-30


@dataclass(frozen=True)
class LanguageModel:
    """This model mixes two n-gram models. They share a vocabulary, so the mixture sums to one."""

    general: Ngrams
    headlines: Ngrams
    headline_share: float = 0.5

    def known(self, word: str) -> str:
        return self.general.known(word)

    def probability(self, gram: Sequence[str]) -> float:
        general, headline = self.general.probability(gram), self.headlines.probability(gram)
        return general + self.headline_share * (headline - general)

    def fluency(self, gram: Sequence[str]) -> float:
        """Return log p(word | history) - log p(word), as a dropped word is drawn from the unigrams.

        A plain probability would favour common words, which say least.
        """
        alone = 1.0 if gram[-1] == STOP else self.general.probability(gram[-1:])
        return math.log(
            max(self.probability(gram), _MIN_PROBABILITY) / max(alone, _MIN_PROBABILITY)
        )

    def tuned(self, sentences: Sequence[Sequence[str]]) -> "LanguageModel":
        """Return a copy whose `headline_share` maximises the likelihood of these sentences."""
        padded = [[START, *map(self.known, words), STOP] for words in sentences]
        grams = [own[max(n - 2, 0) : n + 1] for own in padded for n in range(1, len(own))]
        general, headline = (
            np.array([model.probability(gram) for gram in grams])
            for model in (self.general, self.headlines)
        )
        best = minimize_scalar(
            lambda share: -np.log(general + share * (headline - general) + _MIN_PROBABILITY).sum(),
            bounds=(0, 1),
        )
        return replace(self, headline_share=round(float(best.x), 3))
