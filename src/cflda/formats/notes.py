"""What a reader guessed or skipped goes to the "cflda" logger. The command prints it."""

import logging

from cflda.formats.source import Alert

LOG = logging.getLogger("cflda")


def note(source: str, notice: str) -> None:
    """Log a line about a file: an `Alert` as a warning, and any other as information."""
    level = logging.WARNING if isinstance(notice, Alert) else logging.INFO
    LOG.log(level, "%s: %s", source, notice, extra={"notice": notice})
