"""Group sentences into batches that need little padding."""

from collections.abc import Sequence


def batches_by_length(lengths: Sequence[float], words: int) -> list[list[int]]:
    """Group indices by length, with at most `words` words in a batch once it is padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > words:
            batches.append([])
        batches[-1].append(index)
    return batches
