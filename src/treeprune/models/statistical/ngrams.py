"""Trigram language models: interpolated Kneser-Ney, stored as ARPA."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from treeprune.errors import InputError, place
from treeprune.files.text import read_lines
from treeprune.files.writing import replacing

START, STOP, UNKNOWN_WORD = "<s>", "</s>", "<unk>"
ORDER = 3
_LOG_ZERO = -99.0
_SECTION = re.compile(r"\\(\d+)-grams:")


@dataclass(frozen=True)
class Ngrams:
    """Both tables hold base-10 logarithms. A key is an n-gram's words, joined by spaces."""

    probabilities: dict[str, float]
    backoffs: dict[str, float]

    def vocabulary(self) -> set[str]:
        return {key for key in self.probabilities if " " not in key}

    def known(self, word: str) -> str:
        """Return the word as the model knows it: as spelt, in lower case, or as <unk>.

        Our own models are in lower case, but a user's model may be cased.
        """
        return next((w for w in (word, word.lower()) if w in self.probabilities), UNKNOWN_WORD)

    def probability(self, gram: Sequence[str]) -> float:
        """Return p(last word | the words before it). All the words must be in the vocabulary."""
        penalty = 0.0
        for first in range(len(gram)):
            found = self.probabilities.get(" ".join(gram[first:]))
            if found is not None:
                return float(10 ** (penalty + found))
            penalty += self.backoffs.get(" ".join(gram[first:-1]), 0.0)
        return 0.0


def frequent_words(sentences: Iterable[Sequence[str]]) -> set[str]:
    """Return the words seen more than once. The counts of the others go to the unknown word."""
    counts = Counter(word for words in sentences for word in words)
    return {word for word, count in counts.items() if count > 1}


def kneser_ney(sentences: Iterable[Sequence[str]], vocabulary: Collection[str]) -> Ngrams:
    """Estimate an interpolated Kneser-Ney trigram model.

    p(w | h) = (max(c(hw) - D, 0) + D · types(h) · p(w | h less its first word)) / c(h)

    Below the highest order, c counts the distinct words that came before, except after the start.
    """
    known = set(vocabulary) - {START, STOP}
    counts: list[Counter[str]] = [Counter() for _ in range(ORDER)]
    for sentence in sentences:
        words = [START, *(word if word in known else UNKNOWN_WORD for word in sentence), STOP]
        counts[1][f"{START} {words[1]}"] += 1
        counts[2].update(map(" ".join, zip(words, words[1:], words[2:], strict=False)))
    for order in (2, 1):
        counts[order - 1].update(gram.partition(" ")[2] for gram in counts[order])

    words = sorted(known | {STOP, UNKNOWN_WORD})
    lower, probabilities, backoffs = {"": 1 / len(words)}, {START: _LOG_ZERO}, dict[str, float]()
    for order, own in enumerate(counts):
        times = Counter(own.values())
        discount = (times[1] + 0.5) / (times[1] + 2 * times[2] + 1)
        totals, types = Counter[str](), Counter[str]()
        for gram, count in own.items():
            totals[history := gram.rpartition(" ")[0]] += count
            types[history] += 1
        left = {history: discount * types[history] / total for history, total in totals.items()}
        lower = {
            gram: max(own[gram] - discount, 0) / totals[history := gram.rpartition(" ")[0]]
            + left[history] * lower[gram.partition(" ")[2]]
            for gram in (own if order else words)
        }
        probabilities |= {gram: round(math.log10(value), 6) for gram, value in lower.items()}
        backoffs |= {history: round(math.log10(v), 6) for history, v in left.items() if history}
    return Ngrams(probabilities, backoffs)


def write_arpa(path: Path, model: Ngrams) -> None:
    orders: list[list[str]] = [[] for _ in range(ORDER)]
    for gram, value in model.probabilities.items():
        backoff = f"\t{model.backoffs[gram]}" if gram in model.backoffs else ""
        orders[gram.count(" ")].append(f"{value}\t{gram}{backoff}\n")
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\\data\\\n")
        file.writelines(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(orders, start=1))
        for n, lines in enumerate(orders, start=1):
            file.writelines([f"\n\\{n}-grams:\n", *lines])
        file.write("\n\\end\\\n")


def read_arpa(path: Path) -> Ngrams:
    """Read an ARPA file, ignoring orders above the third."""
    model, order = Ngrams({}, {}), 0
    for number, line in enumerate(read_lines(path), start=1):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if fields == ["\\end\\"]:
            if UNKNOWN_WORD not in model.probabilities or STOP not in model.probabilities:
                raise InputError(
                    f"{path} lacks {UNKNOWN_WORD} or {STOP}. Give a model that has both."
                )
            return model
        if len(fields) == 1 and (section := _SECTION.fullmatch(fields[0])):
            order = int(section[1])
        elif fields and 0 < order <= ORDER:
            try:
                gram, *_ = " ".join(fields[1 : order + 1]), fields[order]
                model.probabilities[gram] = float(fields[0])
                if len(fields) > order + 1:
                    model.backoffs[gram] = float(fields[order + 1])
            except (IndexError, ValueError) as error:
                raise InputError(
                    f"{place(path, number)}: this is no {order}-gram of an ARPA file. Mend it."
                ) from error
    raise InputError(f"{path} is no ARPA file, or is cut off: it has no \\end\\.")
