# none, or for model=pretrained linear with a warmup of 0.05.
name: auto
