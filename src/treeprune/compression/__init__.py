"""Compress raw text: the Compressor, its result and the picture of it."""
