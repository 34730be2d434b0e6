"""From scores to a pruning."""
