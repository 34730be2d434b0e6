accelerator: auto
max_epochs: 25
# The most seeds to train in one pass; null stacks them all.
stack: null
# false takes the plain PyTorch path, which is the compiled one's oracle.
compiled: true
