# @package _global_
defaults:
  - part_top_down
  - override /model: bidirectional

label: upward alone
model:
  top_down: false
