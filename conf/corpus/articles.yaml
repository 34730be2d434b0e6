# Your own documents. See docs/headlines.md.
name: articles
path: null  # a file of rows, or a folder with train, validation and test
labels: headlines  # headlines: a pruning of one sentence; extracts: whole sentences
opening: 60  # a model reads the sentences that start within so many words, at most 2000
most: null  # label only so many training documents
