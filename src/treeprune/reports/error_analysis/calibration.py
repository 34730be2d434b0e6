"""Measure how well keep probabilities match how often the reference keeps a word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BINS = 10


@dataclass(frozen=True)
class Bin:
    """A bin holds the words whose probability lies in one tenth of the scale, of all seeds."""

    position: int
    share: float
    """This is the share of all words that fall in the bin."""
    probability: float
    kept: float
    """This is the share of its words that the reference keeps."""


@dataclass(frozen=True)
class Calibration:
    bins: list[Bin]
    error: float
    """This is the expected calibration error in percent: the mean of each seed's own."""


def calibration(probabilities: NDArray[np.float64], reference: NDArray[np.bool_]) -> Calibration:
    """Compare probabilities, [seeds, words], with the reference's choices, [words].

    ECE = Σ_bins (words in the bin / words) · |mean probability − share kept|. It is taken for
    each seed apart, since pooling would let one seed's excess cancel another's shortfall.
    """
    positions = np.minimum((probabilities * BINS).astype(int), BINS - 1)
    errors = [
        np.abs(np.bincount(own, row - reference)).sum() / len(reference)
        for own, row in zip(positions, probabilities, strict=True)
    ]
    kept = np.broadcast_to(reference, probabilities.shape)
    members = {int(position): positions == position for position in np.unique(positions)}
    bins = [
        Bin(position, float(own.mean()), float(probabilities[own].mean()), float(kept[own].mean()))
        for position, own in members.items()
    ]
    return Calibration(bins, float(100 * np.mean(errors)))
