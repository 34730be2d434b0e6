# @package _global_
# Rebuilds the packaged parser. See docs/models.md.
# Of the other keys, only output_dir, logger, callbacks and trainer count, less its max_epochs.
parser_training:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  rank: 32
  width: 256
  epochs: 4
  learning_rate: 2.0e-3
  batch_words: 500
  longest_sentence: 70
  seed: ${seed}

output_dir: runs/packaged_parser
