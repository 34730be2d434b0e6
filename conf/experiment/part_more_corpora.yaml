# @package _global_
defaults:
  - part_top_down

label: top-down, also on CLSpoken
also_train_on: [clspoken]
