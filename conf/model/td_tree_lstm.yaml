name: td_tree_lstm
dropout: 0.0
