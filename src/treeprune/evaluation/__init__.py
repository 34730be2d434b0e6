"""Metrics for compressions."""
