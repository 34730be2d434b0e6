# Filippova and Altun's news sentences. See docs/corpora.md.
name: google
small: true  # train on 6,000 pairs of the evaluation file that are neither test nor validation
large: 0.0  # and on this share of the 200,000 training pairs; 1 is all of them
rest: false  # or on the pairs that this share leaves out
skip_unaligned: true  # about 2% of the compressions are not deletions
