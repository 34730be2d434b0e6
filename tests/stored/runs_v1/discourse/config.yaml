discourse_training:
  span_c: 0.03
  label_c: 0.1
output_dir: discourse
