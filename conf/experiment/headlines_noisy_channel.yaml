# @package _global_
# The earlier system that Daumé and Marcu start from. See docs/headlines.md.
defaults:
  - override /corpus: wikinews
  - override /model: noisy_channel

corpus:
  opening: 2000
  most: 1  # only the language model reads the training articles
model:
  syntax_from: google
  discourse_from: gum
  also_read: [gum]
  constraints: false
  beam: 8
label: noisy channel
