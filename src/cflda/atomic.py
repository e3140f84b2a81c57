"""Writing a file so that readers see either the old one or the whole new one."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

# These end a process without running its `finally` blocks.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_unfinished: set[Path] = set()


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and rename it to `path` if the block succeeds.

    The temporary name keeps the suffix, since some writers choose their format by it.
    """
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".tmp-{secrets.token_hex(4)}{target.suffix}")
    with _removed_at_last(temporary):
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as they are."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(text.encode())


@contextmanager
def _removed_at_last(path: Path) -> Iterator[None]:
    """Remove a file after the block, or if a signal ends the process within it.

    A program's own handlers stay. Only the main thread may set one.
    """
    is_main = threading.current_thread() is threading.main_thread()
    taken = [end for end in _ENDINGS if is_main and signal.getsignal(end) == signal.SIG_DFL]
    for end in taken:
        signal.signal(end, _tidy_and_end)
    _unfinished.add(path)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        _unfinished.discard(path)
        for end in taken:
            signal.signal(end, signal.SIG_DFL)


def _tidy_and_end(number: int, _: FrameType | None) -> None:
    for path in list(_unfinished):
        path.unlink(missing_ok=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
