# @package _global_
# Rebuilds the packaged compressor, which is the run's seed_0/model folder. See docs/models.md.
defaults:
  - override /corpus: clarke_lapata
  - override /model: pretrained

also_train_on: [google]
model:
  rank: 80
  by_annotator: true
  rate_share: 0.6
start_from: runs/google_clean
select_by: last
optimizer:
  learning_rate: 5.0e-5
trainer:
  max_epochs: 2
