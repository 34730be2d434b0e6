"""This package makes the page of a run's errors."""
