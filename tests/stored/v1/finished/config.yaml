corpus:
  name: custom
  path: rows.jsonl
  summary_path: null
  text_field: null
  summary_field: null
  skip_unaligned: false
annotator: 1
parser: auto
model:
  name: td_tree_lstm
  dropout: 0.0
head:
  name: binary
embedding:
  name: word2vec
  epochs: 1
  window: 5
  negative: 5
  min_count: 2
  skip_gram: false
  norm: 3.0
memory_size: 2
seed: 0
seeds: 1
data_seed: 0
batch_size: 32
patience: 15
optimizer:
  learning_rate: 0.006
  weight_decay: 1.0e-06
trainer:
  accelerator: auto
  max_epochs: 2
  stack: null
  compiled: true
  cuda_graphs: false
  devices: 1
  num_nodes: 1
logger:
  name: none
  project: treeprune
  entity: null
  mode: auto
output_dir: finished
