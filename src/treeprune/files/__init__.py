"""Text decoding, records, atomic writes, the cache and weights."""
