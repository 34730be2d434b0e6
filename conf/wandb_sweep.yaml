# A sweep for W&B's agents, and no Hydra config. See docs/experiments.md.
#   wandb sweep --project treeprune conf/wandb_sweep.yaml
#   wandb agent ENTITY/treeprune/SWEEP_ID
program: treeprune
method: bayes
run_cap: 20
metric:
  name: validation/t  # the mean over the seeds, each at its best epoch
  goal: maximize
parameters:
  memory_size: {distribution: int_uniform, min: 50, max: 400}
  optimizer.learning_rate: {distribution: log_uniform_values, min: 1.0e-3, max: 2.0e-2}
  model.dropout: {distribution: uniform, min: 0.0, max: 0.5}
command:
  - ${program}
  - train
  - corpus=clwritten
  - seeds=3
  - ${args_no_hyphens}
