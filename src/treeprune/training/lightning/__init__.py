"""The module, the data module, callbacks and loggers. Nothing here knows Hydra."""
