# @package _global_
# Rebuilds the packaged compressor, which is the best seed's model folder. See docs/models.md.
defaults:
  - override /corpus: clarke_lapata

parser: packaged
memory_size: 200
seeds: 2
model:
  dropout: 0.3
optimizer:
  learning_rate: 3.0e-3
trainer:
  max_epochs: 6
embedding:
  epochs: 200
