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
  name: noisy_channel
  syntax_from: null
  discourse_from: null
  also_read: []
  language_model_path: null
  beam: 1
  sentences: 3
  constraints: true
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
  learning_rate: 0.006
  weight_decay: 1.0e-06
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
output_dir: noisy_channel
also_train_on: []
start_from: null
epoch_size: null
select_by: t
target_rate: null
label: null
