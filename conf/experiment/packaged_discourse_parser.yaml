# @package _global_
# Rebuilds the packaged discourse parser, which is the run's model folder. See docs/models.md.
output_dir: runs/packaged_discourse_parser
discourse_training:
  span_c: 0.03  # the inverse strength of each model's L2 penalty
  label_c: 0.1
