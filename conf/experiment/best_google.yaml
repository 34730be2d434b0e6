# @package _global_
# The best on Google. It trains google_large first, unless runs/google_large is finished.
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
