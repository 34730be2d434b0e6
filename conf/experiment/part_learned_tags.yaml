# @package _global_
defaults:
  - part_top_down

label: top-down, learned tags
embedding:
  learn_tags: true
