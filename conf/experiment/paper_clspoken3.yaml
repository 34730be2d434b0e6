# @package _global_
# The CLSpoken3 row of Table IV, with the memory size that `treeprune reproduce` selects.
defaults:
  - override /corpus: clspoken

annotator: 3
parser: packaged
memory_size: 350
seeds: 10
