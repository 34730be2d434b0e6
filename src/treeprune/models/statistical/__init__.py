"""Models that count or fit SVMs: they score nodes and rules, with a language model."""
