# Adam, or for model=pretrained AdamW with betas of 0.9 and 0.98.
name: auto
