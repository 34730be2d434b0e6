# One Slurm job for each run. Add hydra.launcher.partition=… and hydra.launcher.gpus_per_node=1.
defaults:
  - submitit_slurm
  - _self_

name: treeprune
cpus_per_task: 2
timeout_min: 60
# A job that runs out of time is queued again, and goes on from its last epoch.
max_num_timeout: 10
