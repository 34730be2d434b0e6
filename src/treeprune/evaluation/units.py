"""Gather test rows into the units that statistics take as independent: documents or sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from treeprune.evaluation.matching import Reference


@dataclass(frozen=True)
class Units:
    names: tuple[str, ...]
    """Each row's unit."""
    count: int
    noun: str
    """It is "document" or "sentence"."""

    def __str__(self) -> str:
        return f"{self.count:,} {self.noun}{'s' * (self.count != 1)}"


def find_units(rows: Sequence[Reference]) -> Units:
    """Gather rows by document if they name several, and otherwise by their source."""
    if all(row.document for row in rows):
        names = _documents(rows)
        if (count := len(set(names))) > 1:
            return Units(names, count, "document")
    # Numbered, because sources may be whole articles.
    numbers: dict[str, str] = {}
    names = tuple(numbers.setdefault(row.source, str(len(numbers))) for row in rows)
    return Units(names, len(numbers), "sentence")


def _documents(rows: Sequence[Reference]) -> tuple[str, ...]:
    """Name each row's document. Copies of a document, such as one for each annotator, are one.

    A copy has most of its sentences in another. Sharing only "Thank you ." joins no two.
    """
    sources: dict[str, set[str]] = {}
    for row in rows:
        sources.setdefault(str(row.document), set()).add(row.source)
    holders: dict[str, str] = {}
    originals: dict[str, str] = {}
    for document, own in sorted(sources.items(), key=lambda item: (-len(item[1]), item[0])):
        shared = Counter(holders[source] for source in own if source in holders)
        copied = (other for other, count in shared.items() if count > len(own) / 2)
        originals[document] = next(copied, document)
        holders |= {source: originals[document] for source in own if source not in holders}
    return tuple(originals[str(row.document)] for row in rows)
