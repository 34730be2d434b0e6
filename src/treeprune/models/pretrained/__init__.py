"""A pretrained encoder as the network."""
