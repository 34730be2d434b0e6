# @package _global_
# A bidirectional TreeLSTM over DS trees, trained on derived headlines.
defaults:
  - override /corpus: wikinews
  - override /model: bidirectional

memory_size: 100
select_by: last
trainer:
  max_epochs: 3
label: bidirectional TreeLSTM
