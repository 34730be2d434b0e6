name: wandb
project: treeprune
entity: null
# auto is online when you are logged in, and offline otherwise.
mode: auto
