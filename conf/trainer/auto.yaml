accelerator: auto
max_epochs: 25
# The most seeds to train in one pass; null stacks them all.
stack: null
# false takes the plain PyTorch path, which is the compiled one's oracle.
compiled: true
# Replay whole steps from CUDA graphs. Not yet run on a GPU; see docs/speed.md.
cuda_graphs: false
# Processes on each node; auto is one a GPU.
devices: 1
num_nodes: 1
# Each seed is clipped by its own norm. null is no clipping, or 1 for model=pretrained.
gradient_clip_val: null
# Such as bf16-mixed; null is 32-true. Any other argument of pl.Trainer can be added with a plus.
precision: null
# Whether a GPU must use deterministic kernels. null is true; false may be faster.
deterministic: null
