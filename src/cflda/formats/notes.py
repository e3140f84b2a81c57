"""What a reader tells its user. The library logs or warns, and the command prints."""

import logging
import shlex
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from cflda.errors import DataWarning
from cflda.escaping import terminal_text

LOG = logging.getLogger("cflda")
_IS_HEARD = ContextVar("is_heard", default=True)
LOG.addFilter(lambda _: _IS_HEARD.get())


@contextmanager
def quietly() -> Iterator[None]:
    """Log nothing within the block, which trains a model that the user didn't ask for."""
    token = _IS_HEARD.set(False)
    try:
        yield
    finally:
        _IS_HEARD.reset(token)


class Alert(str):
    """A notice that is logged as a warning, so that every program shows it."""


class Doubt(str):
    """A notice that the data looks misread. It becomes a `DataWarning`."""


def note(source: str, notice: str) -> None:
    """Pass on a line about a file."""
    if isinstance(notice, Doubt):
        warnings.warn(f"{source}: {notice}", DataWarning, stacklevel=2)
    else:
        level = logging.WARNING if isinstance(notice, Alert) else logging.INFO
        LOG.log(level, "%s: %s", source, notice, extra={"notice": notice})


def typed(option: str, *values: object) -> str:
    """An option as it is typed in a shell, once for each value."""
    return " ".join(f"{option} {terminal_text(shlex.quote(str(value)))}" for value in values)


def one_of(option: str, values: list[str]) -> str:
    return ", or ".join(typed(option, value) for value in values[:8])


def shown(value: object, width: int = 40) -> str:
    """Quote a piece of a user's file for a message: short, on one line, with no control codes."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def counted(number: int, noun: str) -> str:
    """As in "1 label" and "7,770 documents"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Any, most: int = 8) -> str:
    """Quote the first few of some names."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
