name: word2vec
epochs: 1000
window: 5
negative: 5
min_count: 2
skip_gram: false
norm: 3.0
size: null  # null is the number of tags, as in the paper
tune: false  # let training change the word vectors
learn_tags: false  # let training change the tag vectors, which begin as one-hot
