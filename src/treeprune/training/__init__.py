"""Training with Lightning, Hydra and W&B, and the paper's protocol."""
