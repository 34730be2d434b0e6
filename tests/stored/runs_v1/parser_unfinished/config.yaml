parser_training:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  rank: 1
  width: 4
  epochs: 3
  learning_rate: 0.002
  batch_words: 60
  longest_sentence: 70
  seed: 0
output_dir: parser_unfinished
