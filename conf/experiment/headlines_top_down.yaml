# @package _global_
# A top-down TreeLSTM over DS trees, trained on derived headlines.
defaults:
  - override /corpus: wikinews
  - override /model: td_tree_lstm

memory_size: 100
select_by: last
trainer:
  max_epochs: 3
label: top-down TreeLSTM
