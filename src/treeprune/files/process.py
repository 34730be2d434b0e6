"""Set up a process of our own: a command, or one of its workers."""

import gc
import logging


def show_messages() -> None:
    """Send messages to standard error. A command calls this, and so does each of its workers."""
    log = logging.getLogger("treeprune")
    if not log.handlers:
        log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


def collect_garbage_seldom() -> None:
    """Importing PyTorch makes a million objects, and collecting among them adds a third."""
    gc.set_threshold(100_000, 50)
