# Stops all seeds together, by their mean. The key patience stops each seed on its own.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: validation/t
  mode: max
  patience: 5
