# @package _global_
# Daumé and Marcu's system as they built it, and our Table 1. See docs/headlines.md.
defaults:
  - override /corpus: wikinews
  - override /model: tree_kernel

corpus:
  opening: 2000
  most: 1  # only the language model reads the training articles
model:
  syntax_from: google
  discourse_from: gum
  also_read: [gum]
  constraints: false
  nodes: all
  beam: 4
  each_kernel: true
label: tree kernels, as in the paper
