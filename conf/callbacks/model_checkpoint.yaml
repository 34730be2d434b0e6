# Files for CompressionModule.load_from_checkpoint, in the run's checkpoints folder.
model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  monitor: validation/t
  mode: max
  save_top_k: 1
