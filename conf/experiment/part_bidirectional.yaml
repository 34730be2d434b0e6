# @package _global_
defaults:
  - part_top_down
  - override /model: bidirectional

label: upward and top-down
