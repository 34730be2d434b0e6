# @package _global_
# One pass over the half of Google's large training set that google_large leaves out.
defaults:
  - override /corpus: google
  - override /model: pretrained

corpus:
  small: false
  large: 0.5
  rest: true
model:
  rate_share: 0.33
start_from: runs/google_large
epoch_size: 12500
select_by: last
optimizer:
  learning_rate: 1.3e-4
trainer:
  max_epochs: 8
