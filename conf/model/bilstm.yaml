name: bilstm
dropout: 0.0
