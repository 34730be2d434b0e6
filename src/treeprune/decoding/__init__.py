"""Turn a model's scores into a pruning."""
