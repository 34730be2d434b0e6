"""What `treeprune data` says about a corpus."""

from dataclasses import dataclass
from statistics import fmean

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
