# @package _global_
# The best on CLSpoken, for one annotator. For all three, add: -m annotator=1,2,3
defaults:
  - best_clwritten
  - override /corpus: clspoken

# For each annotator, two points under the rate in the paper's Table IV.
target_rate: [77.5, 84.3, 71.4]
