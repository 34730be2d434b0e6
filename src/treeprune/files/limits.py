"""The largest inputs that treeprune takes. docs/inputs.md states them."""

from treeprune.errors import InputError

RECORD_CHARACTERS = 10_000_000
"""This limits one text to compress, one tree, or one row of a table."""
HELD_CHARACTERS = 200_000_000
"""This limits one line, or a file that is read whole, such as a JSON array."""
SENTENCE_TOKENS = 50_000
TREE_DEPTH = 100_000
DOWNLOAD_BYTES = 1_000_000_000
UNPACKED_BYTES = 10_000_000_000


def too_large(where: object, what: str, most: int, unit: str, advice: str) -> InputError:
    return InputError(f"{where}: {what} has more than the limit of {most:,} {unit}. {advice}")
