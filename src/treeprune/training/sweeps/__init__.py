"""Launchers, jobs and the paper's protocol."""
