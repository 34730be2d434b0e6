"""The run-folder format."""
