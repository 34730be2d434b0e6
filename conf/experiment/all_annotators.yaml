# @package _global_
# The stage between Google and a single Clarke-Lapata corpus: all four annotators at once.
defaults:
  - override /corpus: clarke_lapata
  - override /model: pretrained

model:
  by_annotator: true
  rate_share: 0.33
  dropout: 0.1
start_from: runs/google_clean
select_by: last
trainer:
  max_epochs: 3
