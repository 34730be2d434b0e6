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
  name: pretrained
  dropout: 0.1
  encoder: encoder
  revision: null
  rank: 1
  tune_embeddings: false
  tree_pass: false
  window: 256
  by_annotator: false
  rate_share: 0.5
head:
  name: binary
embedding:
  name: word2vec
  norm: 3.0
  tune: false
  learn_tags: false
  epochs: 1000
  window: 5
  negative: 5
  min_count: 2
  skip_gram: false
  size: null
memory_size: 250
seed: 0
seeds: 1
data_seed: 0
batch_size: 4
patience: 15
optimizer:
  learning_rate: 0.003
  weight_decay: 0.01
trainer:
  accelerator: auto
  max_epochs: 3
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
output_dir: pretrained
also_train_on: []
start_from: null
epoch_size: null
select_by: f1_at_gold_length
target_rate: null
label: null
