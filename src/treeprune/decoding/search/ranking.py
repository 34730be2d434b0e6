"""The paper's evaluation at a fixed length: the best-scored tokens, with no constraints."""

from collections.abc import Sequence


def keep_best(scores: Sequence[float], count: int) -> list[bool]:
    """Keep exactly `count` tokens. Of equal scores, the earlier wins."""
    best = set(sorted(range(len(scores)), key=lambda token: -scores[token])[:count])
    return [token in best for token in range(len(scores))]
