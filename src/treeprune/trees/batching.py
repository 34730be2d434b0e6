"""Sentences in groups that waste little on padding."""

from collections.abc import Sequence


def batches_by_length(lengths: Sequence[float], words: int) -> list[list[int]]:
    """Group sentences of like length, with at most so many words in a batch once it is padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > words:
            batches.append([])
        batches[-1].append(index)
    return batches
