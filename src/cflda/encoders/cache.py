"""Vectors kept on disk, so that training again doesn't encode again."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from cflda.encoders.source import needed
from cflda.errors import InputError

LOG = logging.getLogger("cflda")
DEFAULT_MEGABYTES = 1000
SECONDS_FOR_A_LOCK = 1
_DATABASE = "cache.db"  # diskcache's name for it
_DIGEST_BYTES = 16
_SETTINGS = {
    "cull_limit": 0,  # Within a transaction the file doesn't shrink, so too much would go.
    "disk_min_file_size": 2**30,  # All is in the one private file.
    "sqlite_journal_mode": "delete",  # A write-ahead log fails on network file systems.
    "sqlite_mmap_size": 0,  # A mapped file that is cut short kills the process.
    "sqlite_synchronous": 0,  # What a crash damages is noticed and dropped.
}


class VectorCache:
    """One encoder's part of the cache. When that is full, the oldest vectors go.

    It holds each text's hash and never the text. A vector counts only if its checksum is right.
    After any fault it warns once, and from then on has nothing and keeps nothing.
    """

    def __init__(self, fingerprint: bytes) -> None:
        home = os.environ.get("CFLDA_CACHE_DIR") or needed("platformdirs").user_cache_dir("cflda")
        megabytes = os.environ.get("CFLDA_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise InputError(f"CFLDA_CACHE_MB must be a whole number, not {megabytes!r}.")
        # diskcache would expand these itself, and so leave the folder that was made private.
        self._folder = Path(os.path.expandvars(home), "cached-vectors").expanduser()
        self._most_bytes, self._fingerprint = int(megabytes) * 10**6, fingerprint
        # Earlier releases left this one for anyone to read.
        _remove_database(self._folder.with_name("vectors.sqlite"))

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The vectors of those texts that it has."""
        found = {}

        def read(store: Any) -> None:
            for text in texts:
                key = self._digest(text.encode())
                entry = store.get(key) or b""
                checksum, data = entry[:_DIGEST_BYTES], entry[_DIGEST_BYTES:]
                if checksum == self._digest(key + data):
                    found[text] = np.frombuffer(data, "<f4")

        if texts:
            self._attempt(read)
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        """Add vectors, and drop the oldest until the file is within its size."""

        def write(store: Any) -> None:
            with store.transact():
                for text, vector in vectors.items():
                    key, data = self._digest(text.encode()), vector.astype("<f4").tobytes()
                    store.set(key, self._digest(key + data) + data)
            store.cull()

        self._attempt(write)

    def _digest(self, data: bytes) -> bytes:
        return hashlib.blake2b(data, key=self._fingerprint, digest_size=_DIGEST_BYTES).digest()

    def _attempt(self, work: Callable[[Any], None]) -> None:
        if not self._most_bytes:
            return
        try:
            with _opened(self._folder, self._most_bytes) as store:
                work(store)
        except Exception as fault:  # a damaged file can raise anything
            cause = str(fault) or "it is locked"  # diskcache's Timeout has no words
            LOG.warning("Going on without the cache of vectors, %s: %s.", self._folder, cause)
            self._most_bytes = 0
            if _is_damage(fault):  # The next job starts a new one.
                _remove_database(self._folder / _DATABASE)


def _opened(folder: Path, most_bytes: int) -> Any:
    """The store in a folder that only its owner can read."""
    diskcache = needed("diskcache")

    class BytesOnly(diskcache.Disk):  # type: ignore[name-defined]
        """Whatever an entry says, nothing is unpickled, and no other file is read or removed."""

        def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> bytes | None:
            return value if isinstance(value, bytes) else None

        def remove(self, file_path: str) -> None:
            pass

    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    folder.chmod(0o700)
    database = folder / _DATABASE
    with suppress(FileExistsError):
        database.touch(0o600, exist_ok=False)
    # While diskcache opens a file, it waits a minute for a lock, whatever its timeout.
    with closing(sqlite3.connect(database, timeout=SECONDS_FOR_A_LOCK)) as probe:
        probe.execute("BEGIN EXCLUSIVE")
    return diskcache.Cache(
        folder, SECONDS_FOR_A_LOCK, BytesOnly, size_limit=most_bytes, **_SETTINGS
    )


def _remove_database(path: Path) -> None:
    for file in (path, Path(f"{path}-journal")):
        with suppress(OSError):
            file.unlink()


def _is_damage(fault: Exception) -> bool:
    """Whether the file is at fault, and not a lock, a permission, the disk or the installation."""
    if isinstance(fault, OSError | InputError) or type(fault).__name__ == "Timeout":
        return False
    name = getattr(fault, "sqlite_errorname", "")
    return not any(word in name for word in ("BUSY", "LOCKED", "READONLY", "FULL", "CANTOPEN"))
