# @package _global_
defaults:
  - part_top_down
  - override /model: parent_sibling

label: parent and sibling
