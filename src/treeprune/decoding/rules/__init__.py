"""What must stay with what in a pruning, and why."""
