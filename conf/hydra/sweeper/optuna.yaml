# A search for the best select_by on validation. See docs/experiments.md.
_target_: treeprune.training.sweeps.search.search
n_trials: 20
n_jobs: 1  # the trials that the launcher gets at a time
random_trials: 5  # the first trials, before TPE takes over
seed: 0
# The command line adds to this space, and fixes a key by giving it one value.
params:
  memory_size: int(interval(50,400))
  optimizer.learning_rate: tag(log,interval(1e-3,2e-2))
  optimizer.weight_decay: tag(log,interval(1e-7,1e-4))
  model.dropout: interval(0,0.5)
