# @package _global_
defaults:
  - part_top_down

label: top-down, tuned word2vec
embedding:
  tune: true
