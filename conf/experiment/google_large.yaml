# @package _global_
# The first stage of the best recipes: one pass over half of Google's large training set.
defaults:
  - override /corpus: google
  - override /model: pretrained

corpus:
  small: false
  large: 0.5
model:
  rate_share: 0.33
start_from: parser
epoch_size: 12500
select_by: last
optimizer:
  learning_rate: 1.5e-4
trainer:
  max_epochs: 8
