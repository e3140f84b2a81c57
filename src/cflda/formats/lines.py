"""A file's lines as text, whatever its encoding and its line ends."""

import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import count, islice

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.charsets import OR_REPLACE, UNDECODED, encoding_at_start, utf8_or_windows_1252
from cflda.formats.notes import Alert
from cflda.formats.source import Source

_FOREIGN = {
    b"PK\x03\x04": "a zip archive; unpack it",
    b"\xd0\xcf\x11\xe0": "an old or locked Office document; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed twice; decompress it once",
    b"%PDF-": "a PDF, not a table or a list",
}
# Seconds. The first pause may end the sample that the layout is guessed from, so it must be real.
_FIRST_PATIENCE = 0.1


class Lines:
    """Iterates over lines without their ends. `number` is that of the last line given.

    While it is `live`, looking ahead goes no further than what has arrived.
    """

    def __init__(self, source: Source, encoding: str | None = None, errors: str | None = None):
        self.source, self.number, self.live = source, 0, False
        self._replaces, self._patience = errors == "replace", _FIRST_PATIENCE
        source.pauses_after = self._pauses_after
        _refuse_other_kinds(source)
        self._encoding = encoding_at_start(source, encoding)
        self._ahead: deque[str] = deque()
        self._lines = self._read()

    def __iter__(self) -> Iterator[str]:
        ahead = self._ahead
        while (line := ahead.popleft() if ahead else next(self._lines, None)) is not None:
            self.number += 1
            yield line

    def peek(self, n_lines: int, characters: int = 2**21) -> list[str]:
        """Return the next lines and leave them unread. Stops early once past `characters`."""
        size = sum(map(len, self._ahead))
        while len(self._ahead) < n_lines and size < characters:
            if self.live and any(map(str.strip, self._ahead)) and not self._has_arrived():
                break
            if (line := next(self._lines, None)) is None:
                break
            self._ahead.append(line)
            size += len(line)
        return list(islice(self._ahead, n_lines))

    def error(self, cause: str) -> DataError:
        return self.source.error(cause, self.number or None)

    def _pauses_after(self, number: int) -> bool:
        if not self.live or number < self.number:
            return False
        # A blank line may be no document, so it is no reason to read on.
        while not any(map(str.strip, self._ahead)):
            if not self._has_arrived():
                return True
            if (line := next(self._lines, None)) is None:
                break
            self._ahead.append(line)
        return False

    def _has_arrived(self) -> bool:
        number = self.number + len(self._ahead) + 1
        if not (is_here := self.source.has_line(number, self._patience)):
            self._patience = 0
        return is_here

    def _read(self) -> Iterator[str]:
        lines = self._decoded()
        if self._encoding is None and not self._replaces:
            lines = utf8_or_windows_1252(lines, self.source, self._would_wait)
        for _, line in lines:
            # Files joined end to end have a byte-order mark at each join, or DOS's mark of the end.
            yield "" if line == "\x1a" else line.lstrip("\ufeff")

    def _decoded(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. With no known encoding, bytes that aren't UTF-8 become surrogates."""
        encoding = self._encoding or "utf-8"
        invalid = f"the text is not valid {encoding}; name its encoding with --encoding, or "
        # Text is decoded a block ahead. Bad bytes become surrogates, so that their line is known.
        marks = "surrogatepass" if re.search("utf.?(16|32)", encoding, re.I) else "surrogateescape"
        errors = "replace" if self._replaces else marks
        text = io.TextIOWrapper(self.source.stream, encoding, errors)
        for number in count(1):
            try:
                line = text.readline(limits.MAX_LINE + 1)
            except UnicodeError:
                raise self.source.error(invalid + OR_REPLACE, number) from None
            if not line:
                return
            self.source.check_size(len(line := line.removesuffix("\n")), number, "line")
            if self._replaces and "\ufffd" in line:
                self.source.tell(Alert(f"Bytes that are not {encoding} are read as \ufffd."))
            elif self._encoding and not line.isascii() and UNDECODED.search(line):
                raise self.source.error(invalid + OR_REPLACE, number)
            yield number, line

    def _would_wait(self, number: int) -> bool:
        return self.live and not self.source.has_line(number, 0)


def _refuse_other_kinds(source: Source) -> None:
    for magic, what in _FOREIGN.items():
        if source.head.startswith(magic):
            raise source.error(f"this is {what}")
    if source.head[257:263] in (b"ustar\x00", b"ustar "):
        raise source.error("this is a tar archive; unpack it")
