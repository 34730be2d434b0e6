# @package _global_
defaults:
  - part_top_down
  - override /model: pretrained

label: MiniLM
select_by: last
trainer:
  max_epochs: 3
