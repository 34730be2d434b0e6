# @package _global_
defaults:
  - part_encoder

label: MiniLM, tree pass
model:
  tree_pass: true
