# Down to zero at the last step.
name: linear
warmup: 0.0  # the share of training over which the rate first rises
