"""Plain lines for people on standard error, and JSON for scripts."""

import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cflda.escaping import terminal_text

# json escapes the C0 controls alone. These steer a terminal too, or can't be encoded.
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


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


def json_line(value: Any) -> str:
    """One line of JSON that keeps other scripts readable and holds no control character."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def listed(names: list[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def tags_object(id: str | int, tags: dict[str, float]) -> dict[str, Any]:
    """One document's tags, as `predict` and the service give them."""
    return {"id": id, "labels": list(tags), "scores": rounded(tags)}


def rounded(scores: dict[str, float]) -> dict[str, float]:
    """Six significant digits are more than any score deserves."""
    return {name: float(f"{score:.6g}") for name, score in scores.items()}
