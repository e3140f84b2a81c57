"""The bytes of a file or of standard input, decompressed if their first bytes say so."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from xopen import xopen

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.options import AnyPath

_COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst")
# xopen takes these three letters for bzip2, but a text may start with them too.
_NOT_BZIP2 = re.compile(rb"BZh(?![1-9](1AY&SY|\x17rE8P\x90))")
_BLOCK = 2**16
_HEAD = 4096


class Alert(str):
    """A notice that a program which doesn't show notices should see all the same."""


class _Counted(io.RawIOBase):
    """Counts the bytes that `read` gives. The first block holds a whole line, even from a pipe."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self.count = read, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = more = self._read(len(buffer))
        while more and not self.count and len(data) < _HEAD and b"\n" not in data:
            data += (more := self._read(len(buffer) - len(data)))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class Source:
    """An open file, as the binary `stream`. Every failure to read it is a `DataError`."""

    def __init__(self, path: AnyPath) -> None:
        self.path = None if path == "-" else Path(path)
        self.name = "standard input" if self.path is None else os.fspath(path)
        self.size: int | None = None
        self.notices: list[str] = []
        self.allowance = limits.ALLOWANCE
        self._file = self._open()
        self._packed, self._unpacked = _Counted(self._file.read1), _Counted(self._unpack)
        self._plain: Any = None
        self.stream = io.BufferedReader(self._unpacked, _BLOCK)
        try:
            self.head = self.stream.peek(_HEAD)[:_HEAD]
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
        return self._packed.count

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

    def _unpack(self, size: int) -> bytes:
        if self._unpacked.count > self.allowance + limits.MAX_EXPANSION * self._packed.count:
            raise self.error(
                f"the file grows more than {limits.MAX_EXPANSION:,} times when decompressed, "
                "which is the limit; if you trust it, decompress it first"
            )
        try:
            if self._plain is None:
                packed = io.BufferedReader(self._packed, _BLOCK)
                is_text = _NOT_BZIP2.match(packed.peek(_HEAD))
                self._plain = packed if is_text else xopen(packed, "rb", threads=0)
            return self._plain.read1(size)
        except EOFError:
            raise self.error("the compressed file is cut short") from None
        except Exception as error:  # each decompressor has errors of its own
            raise self.error(f"the file is damaged or can't be read ({error})") from None


def shown(value: object, width: int = 40) -> str:
    """Quote a piece of a user's file for a message: short, on one line, with no control codes."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def listed(names: Any, most: int = 8) -> str:
    """Quote the first few of some names."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(shown, names[:most])) + more
