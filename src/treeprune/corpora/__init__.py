"""Corpora: readers, alignment, splits and downloads."""
