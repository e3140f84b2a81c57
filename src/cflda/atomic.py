"""Writing a file so that readers see either the old one or the whole new one."""

import os
import secrets
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

# These end a process without running its `finally` blocks.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_unfinished: set[Path] = set()


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and rename it to `path` if the block succeeds.

    The temporary name keeps the suffix, since some writers choose their format by it.
    Only its owner can read the file until it is finished. Then it gets the permissions of the file
    that it replaces, or those of any new file.
    """
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    temporary = target.with_name(f".tmp-{secrets.token_hex(4)}{target.suffix}")
    with _removed_at_last(temporary):
        usual_mode = _mode_of_new_file(temporary)
        temporary.touch(0o600, exist_ok=False)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        mode = target.stat().st_mode if target.exists() else usual_mode
        with suppress(PermissionError):  # some file systems have no permissions
            temporary.chmod(stat.S_IMODE(mode))
        temporary.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically, with its line ends as they are."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(text.encode())


def _mode_of_new_file(path: Path) -> int:
    """Found by trying, since the umask can't be read without changing it for every thread."""
    path.touch(exist_ok=False)
    mode = path.stat().st_mode
    path.unlink()
    return mode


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
