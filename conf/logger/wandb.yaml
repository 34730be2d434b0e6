name: wandb
# Each logger marks itself here, so that logger=[wandb,csv] keeps both.
chosen: {wandb: true}
project: treeprune
entity: null
# auto is online when you are logged in, and offline otherwise.
mode: auto
