# clwritten and clspoken together, with a pair for every annotator's compression.
name: clarke_lapata
skip_unaligned: false  # leave out rows whose compression is not a deletion
