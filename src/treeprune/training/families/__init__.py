"""One file for each way to build and fit a model, and what they share."""
