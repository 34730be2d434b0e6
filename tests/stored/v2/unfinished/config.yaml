trainer:
  accelerator: auto
  max_epochs: 3
  stack: null
  compiled: true
  cuda_graphs: false
  devices: 1
  num_nodes: 1
  gradient_clip_val: null
callbacks: {}
logger:
  name: none
  project: treeprune
  entity: null
  mode: auto
output_dir: checkpoint_v2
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
  dropout: 0.1
head:
  name: binary
embedding:
  name: file
  norm: 3.0
  tune: false
  learn_tags: false
  path: vectors.txt
  most: 20000
memory_size: 3
seed: 0
seeds: 2
data_seed: 0
batch_size: 4
patience: 15
optimizer:
  learning_rate: 0.006
  weight_decay: 1.0e-06
  name: adam
scheduler:
  name: none
metrics: {}
also_train_on: []
folds: null
fold: 0
train_share: 1.0
start_from: null
epoch_size: null
select_by: t
target_rate: null
label: null
