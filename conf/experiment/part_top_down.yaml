# @package _global_
# The baseline of the table of parts in docs/beyond.md. Each other part_* changes one thing.
defaults:
  - override /corpus: clwritten

label: top-down TreeLSTM
parser: packaged
memory_size: 100
seeds: 3
select_by: f1_at_gold_length
target_rate: gold
trainer:
  max_epochs: 12
