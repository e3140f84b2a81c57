"""The bytes of a file or of standard input, decompressed if their first bytes say so."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import sys
import zlib
from pathlib import Path
from typing import Any, Self

from cflda.corpus import limits
from cflda.corpus.options import AnyPath
from cflda.errors import DataError

_COMPRESSIONS = (
    (re.compile(rb"\x1f\x8b"), gzip.open),
    (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"), bz2.open),
    (re.compile(rb"\xfd7zXZ\x00"), lzma.open),
)
_COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")
_BLOCK = 2**16
_HEAD = 4096


class _Counted(io.RawIOBase):
    """Counts the bytes that pass, and can look at the first ones even in a pipe."""

    def __init__(self, file: Any) -> None:
        self._file, self.count = file, 0
        self.magic = self._unread = file.read(10)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread[: len(buffer)] or self._file.read1(len(buffer))
        self._unread = self._unread[len(data) :]
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class Source:
    """An open file. Every failure to read it is a `DataError`."""

    def __init__(self, path: AnyPath) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = "standard input" if self.path is None else os.fspath(path)
        self.size: int | None = None
        self.notices: list[str] = []
        self.allowance = limits.ALLOWANCE
        self._produced = 0
        self._unread = b""
        self._file = self._open()
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    @property
    def plain_path(self) -> Path | None:
        """The path without a suffix for compression."""
        if self.path is not None and self.path.suffix.lower() in _COMPRESSED_SUFFIXES:
            return self.path.with_suffix("")
        return self.path

    def position(self) -> int:
        """How many of the file's own bytes have been read."""
        return self._raw.count

    def read(self, size: int = _BLOCK) -> bytes:
        """Return `size` bytes, or fewer at the end."""
        data, self._unread = self._unread[:size], self._unread[size:]
        try:
            data += self._stream.read(size - len(data))
        except EOFError:
            raise self.error("the compressed file is cut short") from None
        except (OSError, zlib.error, lzma.LZMAError, MemoryError) as error:
            raise self.error(f"the file is damaged or can't be read ({error})") from None
        self._produced += len(data)
        if self._produced > self.allowance + limits.MAX_EXPANSION * self._raw.count:
            raise self.error(
                f"the file grows more than {limits.MAX_EXPANSION:,} times when decompressed, "
                "which is the limit; if you trust it, decompress it first"
            )
        return data

    def error(self, cause: str, line: int | None = None) -> DataError:
        return DataError(self.name, cause, line)

    def close(self) -> None:
        if self.path is not None:
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> Any:
        if self.path is None:
            if sys.stdin is None:
                raise self.error("it is closed")
            return sys.stdin.buffer
        try:
            file = self.path.open("rb")
        except FileNotFoundError:
            raise self.error("there is no such file") from None
        except IsADirectoryError:
            raise self.error("this is a folder, not a file") from None
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise self.error(f"the file can't be opened ({reason})") from None
        status = os.fstat(file.fileno())
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        return file

    def _start(self) -> None:
        try:
            self._raw = _Counted(self._file)
        except OSError as error:
            raise self.error(f"the file can't be read ({error})") from None
        self._stream: Any = io.BufferedReader(self._raw)
        for magic, decompress in _COMPRESSIONS:
            if magic.match(self._raw.magic):
                self._stream = decompress(self._stream)
        self.head = self._unread = self.read(_HEAD)


def shown(value: object, width: int = 40) -> str:
    """Quote a piece of a user's file for a message: short, on one line, with no control codes."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def listed(names: Any, most: int = 8) -> str:
    """Quote the first few of some names."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
