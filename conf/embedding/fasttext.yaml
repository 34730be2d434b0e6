# Like word2vec, but an unknown word gets a vector from its character n-grams.
defaults:
  - word2vec
  - _self_

name: fasttext
epochs: 100
buckets: 20000
