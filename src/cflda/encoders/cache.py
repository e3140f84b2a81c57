"""Vectors kept on disk, so that training again doesn't encode again."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from cflda.encoders.source import needed
from cflda.errors import InputError

LOG = logging.getLogger("cflda")
DEFAULT_MEGABYTES = 1000


class VectorCache:
    """One encoder's part of an SQLite file. When that is full, the oldest vectors go.

    It holds each text's hash and never the text. If it can't be used, it says so once.
    """

    def __init__(self, fingerprint: bytes) -> None:
        folder = os.environ.get("CFLDA_CACHE_DIR") or needed("platformdirs").user_cache_dir("cflda")
        megabytes = os.environ.get("CFLDA_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise InputError(f"CFLDA_CACHE_MB must be a whole number, not {megabytes!r}.")
        self._path, self._most_bytes = Path(folder, "vectors.sqlite"), int(megabytes) * 10**6
        self._fingerprint = fingerprint

    def get(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """The vectors of those texts that it has."""
        found = {}
        if self._most_bytes:
            with self._forgiving(), self._opened() as database:
                for text in texts:
                    query = "SELECT vector FROM vectors WHERE key = ?"
                    if row := database.execute(query, [self._key(text)]).fetchone():
                        found[text] = np.frombuffer(row[0], "<f4")
        return found

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        """Add vectors, and drop the oldest until the file is within its size."""
        if not self._most_bytes:
            return
        rows = [(self._key(text), row.astype("<f4").tobytes()) for text, row in vectors.items()]
        with self._forgiving(), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            while _used_bytes(database) > self._most_bytes:
                oldest = "SELECT rowid FROM vectors ORDER BY rowid LIMIT 100"
                database.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})")

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(text.encode(), key=self._fingerprint, digest_size=16).digest()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.executescript(
                "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL;"
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL)"
            )
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as fault:
            LOG.warning("Going on without the cache of vectors, %s: %s.", self._path, fault)
            self._most_bytes = 0


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
