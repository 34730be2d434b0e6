# @package _global_
# The CLWritten row of Table IV, with the memory size that `treeprune reproduce` selects.
defaults:
  - override /corpus: clwritten

parser: packaged
memory_size: 350
seeds: 10
