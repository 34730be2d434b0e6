"""Keep the best-scored tokens with no constraints, as in the paper's fixed-length evaluation."""

from collections.abc import Sequence


def keep_best(scores: Sequence[float], count: int) -> list[bool]:
    """Keep exactly `count` tokens. If scores are equal, the earlier token wins."""
    best = set(sorted(range(len(scores)), key=lambda token: -scores[token])[:count])
    return [token in best for token in range(len(scores))]
