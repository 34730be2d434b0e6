# @package _global_
# Rebuilds the packaged headline model, which is the run's seed_0/model folder. See docs/models.md.
defaults:
  - override /corpus: wikinews
  - override /model: pretrained

model:
  rank: 80
start_from: packaged
batch_size: 16
epoch_size: 1728
select_by: last
optimizer:
  learning_rate: 7.0e-5
trainer:
  max_epochs: 6
