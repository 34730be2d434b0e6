"""Find compression pairs in documents and their abstracts (Daumé and Marcu 2004, 2.2)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from treeprune.corpora.articles import Article
from treeprune.corpora.wording import align_written, comparable, words_of
from treeprune.text.sentences import split_sentences


@dataclass
class MiningCounts:
    documents: int = 0
    sentences: int = 0
    """This counts the sentences of the abstracts."""
    copies: int = 0
    pairs: int = 0

    def __str__(self) -> str:
        share = 100 * self.pairs / max(self.sentences, 1)
        documents = f"{self.documents:,} document{'s' * (self.documents != 1)}"
        return (
            f"{self.pairs:,} pairs from {self.sentences:,} abstract sentences in {documents}: a "
            f"yield of {share:.2f}%. {self.copies:,} more are whole sentences of their document, "
            "and are left out."
        )


def mine(rows: Iterable[Article], counts: MiningCounts) -> Iterator[dict[str, object]]:
    """Yield a row for each abstract sentence that is a document's sentence with words deleted.

    If several of the document's sentences fit, the shortest is taken.
    """
    uses = Counter[str]()
    for row in rows:
        counts.documents += 1
        # Two files may use the same row ids.
        uses[row.id] += 1
        name = row.id if uses[row.id] == 1 else f"{row.id}~{uses[row.id]}"
        sources = [
            (text, words := words_of(text), _letters(words)) for text in _sentences(row.text)
        ]
        sources.sort(key=lambda source: len(source[1]))
        abstract = [sentence for summary in row.references for sentence in _sentences(summary)]
        for number, short in enumerate(abstract, start=1):
            wanted = _letters(words_of(short))
            counts.sentences += bool(wanted)
            for text, words, letters in sources if wanted else ():
                rest = iter(letters)
                if all(letter in rest for letter in wanted) and align_written(words, short):
                    counts.copies += letters == wanted
                    if letters != wanted:
                        counts.pairs += 1
                        yield {"id": f"{name}.{number}", "text": text, "summaries": [short]}
                    break


def _sentences(text: str) -> list[str]:
    return [" ".join(text[own[0].start : own[-1].end].split()) for own in split_sentences(text)]


def _letters(words: list[str]) -> str:
    return "".join(filter(str.isalnum, "".join(comparable(words))))
