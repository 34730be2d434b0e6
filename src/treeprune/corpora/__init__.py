"""Corpora: readers, alignment, splits and downloads."""

# Its corpora join the others in CORPORA when it is imported.
from treeprune.corpora import document_sources as document_sources
