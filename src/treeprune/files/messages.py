"""Show the library's log to the user of a command."""

import logging


def show_messages() -> None:
    """Send messages to standard error. A command calls this, and so does each of its workers."""
    log = logging.getLogger("treeprune")
    if not log.handlers:
        log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
