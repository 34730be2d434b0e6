# Down to zero at the last step.
name: cosine
warmup: 0.0  # the share of training over which the rate first rises
