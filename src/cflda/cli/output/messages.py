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


def held_out_how(held_out_by: str, n_near_copies: int) -> str:
    """What stands beside a figure from held-out documents."""
    how = {"documents": "at random", "groups": "by whole groups", "dates": "by the latest dates"}
    copies = f"Near-copies, which stayed with their originals: {n_near_copies:,}"
    return f"Held out {how[held_out_by]}. {copies}."
