name: bidirectional
dropout: 0.0
top_down: true  # false leaves the upward pass alone
positions: true  # tell each node where its words stand
