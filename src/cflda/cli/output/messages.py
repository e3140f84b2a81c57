"""Plain lines for people on standard error."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from cflda.escaping import terminal_text


def say(message: str) -> None:
    """Write one line to standard error."""
    print(terminal_text(message), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Note: {getattr(record, 'notice', None) or record.getMessage()}")


@contextmanager
def printed_notes() -> Iterator[None]:
    """Within the block, say all that the library logs."""
    log, handler = logging.getLogger("cflda"), _Notes()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def listed(names: list[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
