"""Models, which only score."""
