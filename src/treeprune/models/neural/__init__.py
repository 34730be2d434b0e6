"""Networks that score the leaves of a tree."""
