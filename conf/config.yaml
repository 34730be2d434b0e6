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
patience: 20
optimizer:
  learning_rate: 2.0e-3
  # The paper's λ = 1e-4 over a batch of 32; on a mean loss, λ itself underfits.
  weight_decay: 3.0e-6

output_dir: null
