name: sgd
momentum: 0.9
