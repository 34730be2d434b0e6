# @package _global_
# google_large, then the clean pairs: where the Clarke-Lapata recipes start.
defaults:
  - override /corpus: google
  - override /model: pretrained

model:
  rate_share: 0.33
start_from: runs/google_large
select_by: last
target_rate: best_f1
optimizer:
  learning_rate: 6.0e-5
trainer:
  max_epochs: 2
