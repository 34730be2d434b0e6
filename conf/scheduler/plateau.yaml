# Each seed's own ReduceLROnPlateau, whose other arguments can be added with a plus.
name: plateau
monitor: loss  # on validation; any other metric should rise
factor: 0.5
patience: 2
