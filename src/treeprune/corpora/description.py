"""What `treeprune data` says about a corpus."""

from dataclasses import dataclass
from statistics import fmean

from treeprune.corpora.document_sources import Documents
from treeprune.corpora.pairs import Pairs


@dataclass(frozen=True)
class SplitSummary:
    split: str
    sentences: int
    mean_length: float
    gold_compression_rate: float


def summarise(pairs: Pairs) -> list[SplitSummary]:
    return [
        SplitSummary(
            split=split,
            sentences=len(members),
            mean_length=fmean(len(pair.keep) for pair in members),
            gold_compression_rate=100 * fmean(fmean(pair.keep) for pair in members),
        )
        for split, members in pairs.splits.items()
    ]


def describe_documents(source: Documents) -> str:
    lines = [source.title(1), "", "split       documents  mean words  references"]
    for split, articles in source.articles().items():
        words = fmean(len(article.text.split()) for article in articles)
        references = sum(len(article.references) for article in articles)
        lines.append(f"{split:<12}{len(articles):>9}{words:>12.1f}{references:>12}")
    return "\n".join(lines)
