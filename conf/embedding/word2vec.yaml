name: word2vec
epochs: 1000
window: 5
negative: 5
min_count: 2
skip_gram: false
norm: 3.0
