# @package _global_
# The best on Google. It first trains google_rest, unless runs/ holds it.
defaults:
  - override /corpus: google
  - override /model: pretrained

model:
  rate_share: 0.33
start_from: runs/google_rest
select_by: last
target_rate: best_f1
optimizer:
  learning_rate: 6.0e-5
trainer:
  max_epochs: 2
