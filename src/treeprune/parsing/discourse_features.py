"""The discourse parser's features for a span of sentences, and for its division in two."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np

BUCKETS = 2**14
"""Features are hashed, so the weights hold no word of the corpus."""
LONGEST_SPAN = 16
_STEM_LETTERS = 5


def hash_features(features: Iterable[str]) -> list[int]:
    return [zlib.crc32(feature.encode(errors="replace")) % BUCKETS for feature in features]


def _log_bucket(count: int) -> int:
    return min(count.bit_length(), 7)


class Features:
    """This class computes the hashed features of one document's spans.

    A span runs from sentence `start` up to `stop`, and its second part begins at `cut`.
    """

    def __init__(
        self, sentences: Sequence[Sequence[str]], starts_paragraph: Sequence[bool]
    ) -> None:
        self.words = [[word.lower() for word in words] for words in sentences]
        self.breaks = [*starts_paragraph, True]
        self.breaks_before = list(accumulate(starts_paragraph, initial=0))
        self.has_paragraphs = any(starts_paragraph[1:])
        self.shapes = [
            f"{_log_bucket(len(words))}{words[-1] if words[-1] in ('.', '?', '!', ':') else ''}"
            for words in self.words
        ]
        self.sums = np.pad(self._similarities().cumsum(0).cumsum(1), ((1, 0), (1, 0)))

    def _similarities(self) -> np.ndarray:
        """Return the cosine similarities of the sentences, over idf-weighted word stems."""
        numbers: dict[str, int] = {}
        bags = [
            [numbers.setdefault(w[:_STEM_LETTERS], len(numbers)) for w in words if w.isalpha()]
            for words in self.words
        ]
        vectors = np.zeros((len(bags), len(numbers)))
        for row, bag in zip(vectors, bags, strict=True):
            row[bag] = 1
        vectors *= np.log((1 + len(bags)) / vectors.sum(axis=0)) * [len(s) > 3 for s in numbers]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        return np.asarray(vectors @ vectors.T)

    def _similarity(self, start: int, cut: int, stop: int) -> int:
        sums = self.sums
        total = sums[cut, stop] - sums[start, stop] - sums[cut, cut] + sums[start, cut]
        return _log_bucket(max(0, int(150 * total / ((cut - start) * (stop - cut)))))

    def _layout(self, start: int, cut: int, stop: int) -> str:
        if not self.has_paragraphs:
            return "none"
        before = self.breaks_before
        inside = (before[cut] > before[start + 1], before[stop] > before[cut + 1])
        return str([*(self.breaks[n] for n in (start, cut, stop)), *inside])

    def of_division(self, start: int, cut: int, stop: int) -> list[int]:
        first, second, words = self.words[start], self.words[cut], self.words
        side = f"{cut == start + 1}{cut == stop - 1}"
        sizes = f"{_log_bucket(cut - start)},{_log_bucket(stop - cut)}"
        near = self._similarity(max(start, cut - 3), cut, min(stop, cut + 3))
        alone = [
            f"layout={self._layout(start, cut, stop)}",
            f"opens={second[0]}",
            f"opens2={second[:2]}",
            f"first={first[0]}",
            f"last={words[cut - 1][0]}",
            f"before={self.shapes[cut - 1]}",
            f"after={self.shapes[cut]}",
            f"head={self.shapes[start]}",
            f"adjacent={self._similarity(cut - 1, cut, cut + 1)}",
            f"near={near}",
            f"across={self._similarity(start, cut, stop)}",
            f"ends={start == 0}{stop == len(words)}",
            f"parallel={first[0] == second[0]}{first[:2] == second[:2]}{first[-1] == second[-1]}",
        ]
        early = [f"early={word}" for word in second[1:5]] + [f"first early={w}" for w in first[1:3]]
        return hash_features([f"sizes={sizes}", *alone, *(side + each for each in alone), *early])

    def _edge(self, gap: int) -> list[str]:
        """Return the features of the boundary before sentence number `gap`."""
        words, count = self.words, len(self.words)
        if gap in (0, count):
            return ["edge"]
        return [
            f"paragraph={self.breaks[gap] if self.has_paragraphs else None}",
            f"opens={words[gap][0]}",
            f"opens2={words[gap][:2]}",
            f"last={words[gap - 1][0]}",
            f"before={self.shapes[gap - 1]}",
            f"after={self.shapes[gap]}",
            f"adjacent={self._similarity(gap - 1, gap, gap + 1)}",
            f"near={self._similarity(max(0, gap - 3), gap, min(count, gap + 3))}",
            f"parallel={words[gap][0] == words[gap - 1][0]}",
            *(f"early={word}" for word in words[gap][1:4]),
        ]

    def of_spans(self) -> Iterator[tuple[int, int, list[int]]]:
        """Yield the features of short spans and of those that reach the end. Others are rare."""
        count, before = len(self.words), self.breaks_before
        edges = [self._edge(gap) for gap in range(count + 1)]
        left, right, inner = (
            [hash_features(side + f for f in edge) for edge in edges] for side in "LRI"
        )
        for start in range(count - 1):
            for stop in sorted({*range(start + 2, min(start + LONGEST_SPAN, count) + 1), count}):
                size, layout = min(_log_bucket(stop - start - 1), 4), ""
                if self.has_paragraphs:
                    inside = min(2, before[stop] - before[start + 1])
                    layout = f"{self.breaks[start]}{self.breaks[stop]}{inside}"
                own = [
                    f"size={_log_bucket(stop - start - 1)}{start == 0}{stop == count}",
                    f"{size}layout={layout}",
                    f"layout={layout}{stop == count}",
                    f"{size}first={self._similarity(start, start + 1, stop)}",
                    f"{size}last={self._similarity(start, stop - 1, stop)}",
                    f"{size}next={stop < count and self._similarity(start, stop, stop + 1)}",
                    f"{size}previous={start > 0 and self._similarity(start - 1, start, stop)}",
                ]
                between = inner[start + 1] if stop - start == 2 else []
                yield start, stop, left[start] + right[stop] + between + hash_features(own)
