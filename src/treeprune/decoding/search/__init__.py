"""Searches for the best pruning that obeys the rules and a limit."""
