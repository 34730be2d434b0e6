name: lstm
dropout: 0.0
