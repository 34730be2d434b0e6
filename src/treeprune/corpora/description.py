"""What `treeprune data` says about a corpus."""

from dataclasses import dataclass
from statistics import fmean

from treeprune.corpora.pairs import Pairs
from treeprune.corpora.sources import Source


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


def availability(kind: type[Source]) -> str:
    """Say whether a corpus's files are on this machine, without downloading any."""
    if not kind.public_files:
        return "local"
    return "ready" if kind.is_downloaded() else "not downloaded"
