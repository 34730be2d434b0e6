defaults:
  - _self_
  - corpus: demo
  - model: td_tree_lstm
  - head: binary
  - embedding: word2vec
  - trainer: auto
  - logger: wandb
  - experiment: null
  - override hydra/help: treeprune

annotator: 1
parser: auto
memory_size: 250

seed: 0
seeds: 1
data_seed: 0

batch_size: 32
patience: 15
optimizer:
  learning_rate: 6.0e-3
  # As a decay on the mean loss, the paper's λ = 1e-4 underfits. See docs/paper.md.
  weight_decay: 1.0e-6

output_dir: null
