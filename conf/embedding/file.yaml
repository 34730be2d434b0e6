# Your own vectors, as text: a word and its numbers on each line.
name: file
path: null
most: 20000  # the file's first words that are kept, besides those of the training sentences
norm: 3.0
tune: false  # let training change the word vectors
learn_tags: false  # let training change the tag vectors, which begin as one-hot
