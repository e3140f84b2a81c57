"""The bytes of a file or of standard input, decompressed if their first bytes say so."""

import io
import os
import re
import select
import stat
import sys
from bisect import insort
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, Self

from xopen import xopen

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.options import AnyPath

_COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz", ".zst")
# xopen takes these three letters for bzip2, but a text may start with them too.
_NOT_BZIP2 = re.compile(rb"BZh(?![1-9](1AY&SY|\x17rE8P\x90))")
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")  # Zstandard's, which xopen misses
_BLOCK = 2**16
_HEAD = 4096


class RowError(Exception):
    """A fault in the row at hand. `Named.at` adds the file and the line."""


class _Counted(io.RawIOBase):
    """Counts the bytes that `read` gives. The first block holds a whole line, even from a pipe."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read, self.count, self.line_ends = read, 0, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = more = self._read(len(buffer))
        while more and not self.count and len(data) < _HEAD and b"\n" not in data:
            data += (more := self._read(len(buffer) - len(data)))
        buffer[: len(data)] = data
        self.count += len(data)
        self.line_ends += data.count(b"\n")
        return len(data)


class Named:
    """Where documents come from, with what its reader has to say."""

    size: int | None = None
    is_frame = False
    on_bad_row: Callable[[DataError], object] | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        self.notices: list[str] = []
        self.bad_lines: list[int] = []
        # Whether reading on after this line would mean waiting for another program.
        self.pauses_after: Callable[[int], bool] = lambda _: False

    def tell(self, notice: str) -> None:
        """Add a notice, unless it is there."""
        if notice not in self.notices:
            self.notices.append(notice)

    def tally(self, what: str, count: int, kind: type[str] = str) -> None:
        if count:
            self.tell(kind(f"{what}: {count:,}."))

    def reject(self, cause: str, line: int) -> None:
        """Raise for a fault within one row, unless `on_bad_row` takes it."""
        if not self.on_bad_row:
            raise self.error(cause, line) from None
        insort(self.bad_lines, line)
        self.on_bad_row(self.error(cause, line))

    @contextmanager
    def at(self, line: int | None, *, is_row: bool = False) -> Iterator[None]:
        """Give a `RowError` its place."""
        try:
            yield
        except RowError as fault:
            if not (is_row and line):
                raise self.error(str(fault), line) from None
            self.reject(str(fault), line)

    def error(self, cause: str, line: int | None = None) -> DataError:
        return DataError(self.name, cause, line)

    def position(self) -> int:
        """How much of `size` has been read."""
        return 0

    def close(self) -> None:
        """Let go of whatever is open."""


class Source(Named):
    """An open file, as the binary `stream`. Every failure to read it is a `DataError`."""

    def __init__(self, path: AnyPath) -> None:
        self.path = None if path == "-" else Path(path)
        super().__init__("standard input" if self.path is None else os.fspath(path))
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

    @property
    def suffix(self) -> str:
        """The suffix that tells the format, in lower case."""
        return self.plain_path.suffix.lower() if self.plain_path else ""

    def position(self) -> int:
        return self._packed.count

    @property
    def is_live(self) -> bool:
        """Whether this is a pipe or a terminal, whose lines may come one by one."""
        with suppress(OSError, ValueError):  # not a real file, or a system that can't watch it
            select.select([self._file], [], [], 0)
            is_plain = isinstance(getattr(self._plain, "raw", None), _Counted)
            return is_plain and not stat.S_ISREG(os.fstat(self._file.fileno()).st_mode)
        return False

    def has_line(self, number: int, patience: float) -> bool:
        """Whether a live source has this line or its end, or gets it within so many seconds."""
        is_here = self._packed.line_ends >= number
        return is_here or bool(select.select([self._file], [], [], patience)[0])

    def seekable(self, most: int | None = None) -> BinaryIO:
        """The bytes for a reader that jumps about. A pipe or a compressed file goes to memory."""
        if self.size is not None and self.path is not None:
            self._check_bytes(self.size, most)
            at = self._file.tell()
            self._file.seek(0)
            if self._file.read(len(self.head)) == self.head:
                return self._file
            self._file.seek(at)
        return io.BytesIO(self.whole(most))

    def whole(self, most: int | None = None) -> bytes:
        """All the bytes, of which there may be at `most` so many."""
        self._check_bytes(self.size or 0, most)
        held = io.BytesIO()
        while block := self.stream.read(_BLOCK):
            self._check_bytes(held.tell() + held.write(block), most)
        return held.getvalue()

    def _check_bytes(self, size: int, most: int | None) -> None:
        if most is not None and size > most:
            raise self.error(f"the file is larger than the limit of {most:,} bytes")

    def check_growth(self, unpacked: int, packed: int) -> None:
        """Refuse a file whose `packed` bytes stand for too many."""
        if unpacked > self.allowance + limits.MAX_EXPANSION * packed:
            raise self.error(
                f"the file grows more than {limits.MAX_EXPANSION:,} times when decompressed, "
                "which is the limit; if you trust it, decompress it first, or save it as CSV"
            )

    @contextmanager
    def library(self, module: str, extra: str, what: str) -> Iterator[Any]:
        """A module that an extra installs. Which errors bad bytes cause in it is not documented."""
        try:
            yield import_module(module)
        except ImportError:
            raise self.error(f"reading it needs a library: pip install 'cflda[{extra}]'") from None
        except (DataError, MemoryError):
            raise
        except Exception as error:
            raise self.error(f"the {what} is damaged or cut short ({str(error)!r:.100})") from None

    def check_size(self, size: int, line: int | None, what: str = "row") -> int:
        if size > (most := limits.MAX_LINE):
            raise self.error(f"the {what} is longer than the limit of {most:,} characters", line)
        return size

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
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise self.error(f"the file can't be opened ({reason})") from None
        status = os.fstat(file.fileno())
        self.size = status.st_size if stat.S_ISREG(status.st_mode) else None
        return file

    def _unpack(self, size: int) -> bytes:
        self.check_growth(self._unpacked.count, self._packed.count)
        try:
            if self._plain is None:
                packed = io.BufferedReader(self._packed, _BLOCK)
                is_text = _NOT_BZIP2.match(packed.peek(_HEAD))
                format: Any = "zst" if _SKIPPABLE_FRAME.match(packed.peek(_HEAD)) else None
                self._plain = packed if is_text else xopen(packed, "rb", threads=0, format=format)
            return self._plain.read1(size)
        except EOFError:
            raise self.error("the compressed file is cut short") from None
        except Exception as error:  # each decompressor has errors of its own
            raise self.error(f"the file is damaged or can't be read ({error})") from None
