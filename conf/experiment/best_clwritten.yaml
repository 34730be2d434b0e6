# @package _global_
# The best on CLWritten. The stages that it starts from are trained first, under runs/.
defaults:
  - override /corpus: clwritten
  - override /model: pretrained

model:
  by_annotator: true
  rate_share: 0.33
  dropout: 0.1
start_from: runs/all_annotators
seeds: 3
select_by: last
# Two points under the rate in the paper's Table IV, since the validation set is small.
target_rate: 70.4
optimizer:
  learning_rate: 3.0e-5
trainer:
  max_epochs: 1
