# Jobs side by side on this machine, spread over its GPUs or cores, with the threads shared out.
defaults:
  - joblib
  - _self_

# -1 is one job a core, or four a GPU. Jobs with several GPUs each get their own.
n_jobs: -1
