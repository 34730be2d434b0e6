"""The tree type and its file formats."""
