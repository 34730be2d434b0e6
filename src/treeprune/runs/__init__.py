"""The run-folder format, and the tables and plots made from it."""
