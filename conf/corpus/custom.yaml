# Your own JSON Lines, with trees beside them. See docs/corpora.md.
name: custom
path: null  # one file, or a folder with train, validation and test files
skip_unaligned: false  # leave out rows whose compression is not a deletion
