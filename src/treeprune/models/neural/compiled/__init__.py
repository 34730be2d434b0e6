"""The fast path on a CPU: the same cell, with a hand-written backward pass, in numba."""
