defaults:
  - _self_
  - corpus: demo
  - head: binary
  - embedding: word2vec
  - optimizer: auto
  - scheduler: auto
  - callbacks: none
  - metrics: none
  - trainer: auto
  - model: td_tree_lstm
  - logger: wandb
  - experiment: null
  - override hydra/help: treeprune

annotator: 1
# More training pairs: corpora, NAME/ANNOTATOR or paths, such as [clwritten,clspoken/2].
also_train_on: []
# Cross-validation by document, as in: -m folds=5 'fold=range(5)'
folds: null
fold: 0
# The share of the training split to use. Smaller ones nest in larger ones.
train_share: 1.0
parser: auto
memory_size: 250
# The run or model whose weights to begin with; parser is the packaged parser's encoder.
start_from: null

seed: 0
seeds: 1
data_seed: 0

batch_size: 32
# Sentences an epoch; null is one pass. A run is validated and saved after each epoch.
epoch_size: null
patience: 15
# What chooses the best epoch and seed: t, f1, f1_at_gold_length, accuracy, a plugin metric or last.
select_by: t
# Tune the threshold on validation: to a compression rate in percent, to gold, or to best_f1.
target_rate: null
optimizer:
  learning_rate: 6.0e-3
  # As a decay on the mean loss, the paper's λ = 1e-4 underfits. See docs/paper.md.
  weight_decay: 1.0e-6

output_dir: null
# The run's name in tables.
label: null
