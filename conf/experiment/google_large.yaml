# @package _global_
# The first stage of the best recipes: one pass over Google's large training set.
defaults:
  - override /corpus: google
  - override /model: pretrained

corpus:
  small: false
  large: 1.0
model:
  rate_share: 0.33
start_from: parser
epoch_size: 10000
select_by: last
optimizer:
  learning_rate: 2.0e-4
trainer:
  max_epochs: 20
