# @package _global_
model:
  name: pretrained
  encoder: sentence-transformers/all-MiniLM-L6-v2  # a name on the Hugging Face hub, or a folder
  revision: null
  rank: null  # of a low-rank adapter; null tunes the matrices themselves
  tune_embeddings: false
  dropout: 0.0
  tree_pass: false  # an upward and a downward pass over the tree, of memory_size units
  window: 256  # subwords; a longer sentence is read in overlapping windows
  by_annotator: false  # learn a vector for each annotator
  rate_share: 0.0  # the share of training sentences that are told their compression rate

select_by: f1_at_gold_length
optimizer:
  learning_rate: 1.0e-4  # adapters and new layers get ten times this
  weight_decay: 0.01
trainer:
  max_epochs: 4
