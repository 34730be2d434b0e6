# @package _global_
# The CLSpoken1 row of Table IV, with the memory size that `treeprune reproduce` selects.
defaults:
  - override /corpus: clspoken

annotator: 1
parser: packaged
memory_size: 400
seeds: 10
