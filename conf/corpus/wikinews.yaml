# Wikinews articles and their headlines. See docs/headlines.md.
name: wikinews
path: null  # by default $TREEPRUNE_DATA/wikinews
labels: headlines  # headlines: a pruning of one sentence; extracts: whole sentences
opening: 60  # a model reads the sentences that start within so many words, at most 2000
most: null  # label only so many training documents
