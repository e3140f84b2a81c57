"""How far long work has come, for whoever is watching it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

# Is given the step's name, its finished parts and its number of parts.
Watcher = Callable[[str, int, int], object]
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher | bool) -> Iterator[None]:
    """Within the block, tell this function of each step. True prints them."""
    token = _WATCHER.set(_print if watcher is True else watcher or None)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def step(name: str, n_parts: int) -> Callable[[], object]:
    """Begin a step. Any thread may call the result, once for each finished part."""
    watcher, done = _WATCHER.get(), count(1)
    if watcher is None or not n_parts:
        return lambda: None
    watcher(name, 0, n_parts)
    return lambda: watcher(name, next(done), n_parts)


def _print(name: str, done: int, n_parts: int) -> None:
    # Notebooks redraw a line after a carriage return as terminals do, and need no widget for it.
    end = "\n" if done == n_parts else ""
    print(f"\r{name}: {done / n_parts:.0%}", end=end, file=sys.stderr, flush=True)
