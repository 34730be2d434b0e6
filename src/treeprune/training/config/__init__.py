"""From Hydra's tree to checked values."""
