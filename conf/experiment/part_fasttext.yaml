# @package _global_
defaults:
  - part_top_down
  - override /embedding: fasttext

label: top-down, FastText
