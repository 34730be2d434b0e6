# Your own pairs, as JSON Lines, CSV, TSV or two text files. See docs/corpora.md.
name: custom
path: null  # one file, or a folder with train, validation and test files
summary_path: null  # if path is a text file of sentences: their compressions, line for line
text_field: null  # the sentence's field or column; by default a usual name, such as text
summary_field: null  # the compression's; by default a usual name, such as summaries
skip_unaligned: false  # leave out rows whose compression is not a deletion
