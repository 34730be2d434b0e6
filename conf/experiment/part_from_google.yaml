# @package _global_
defaults:
  - part_encoder

label: MiniLM, after Google
start_from: runs/google_clean
