# @package _global_
# One pass over the half of Google's large training set that the packaged compressor has not seen.
defaults:
  - override /corpus: google
  - override /model: pretrained

corpus:
  small: false
  large: 0.5
  rest: true
model:
  rate_share: 0.33
start_from: packaged
epoch_size: 12500
select_by: last
optimizer:
  learning_rate: 1.3e-4
trainer:
  max_epochs: 8
