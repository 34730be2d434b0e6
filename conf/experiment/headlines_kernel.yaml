# @package _global_
# The kernel system mended: trained on derived headlines, and decoded under the grammar rules.
defaults:
  - override /corpus: wikinews
  - override /model: tree_kernel

model:
  also_read: [gum]
  points: 10000
label: tree kernels, mended
