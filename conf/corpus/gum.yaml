# GUM's documents, with their own discourse trees and parses. See docs/headlines.md.
name: gum
labels: extracts  # headlines: a pruning of one sentence; extracts: whole sentences
opening: 2000  # a model reads the sentences that start within so many words, at most 2000
most: null  # label only so many training documents
