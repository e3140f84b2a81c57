"""A file's lines as text, whatever its encoding and its line ends."""

import codecs
import io
import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.notes import Alert
from cflda.formats.source import Source

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_FOREIGN = {
    b"PK\x03\x04": "a zip archive; unpack it",
    b"\xd0\xcf\x11\xe0": "an old or locked Office document; save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed twice; decompress it once",
    b"%PDF-": "a PDF, not a table of documents",
}
# Seconds. The first pause may end the sample that the layout is guessed from, so it must be real.
_FIRST_PATIENCE = 0.1
_NAME_IT = "name the file's encoding with --encoding"
_OR_REPLACE = "if only a few bytes are bad, give --encoding-errors replace"
_UNDECODED = re.compile("[\ud800-\udfff]")
# UTF-8 that Windows-1252 text doesn't form by chance: "é" or "’", or two characters in a row.
_SURELY_UTF8 = re.compile("[\xa0-\xff\u2010-\u20ff]|[^\x00-\x7f\udc80-\udcff]{2}")
# Other legacy encodings decode as Windows-1252 too, but into long runs of accented letters
# (Cyrillic, Greek, Chinese, Japanese) or into capitals and signs within a word (Mac, DOS).
_NOT_WESTERN = re.compile(
    rb"(?:[\xc0-\xd6\xd8-\xf6\xf8-\xff][\x82\x83\xa1-\xaa\xb0-\xbf]?){5}"
    rb"|(?:[\x82\x83][\x40-\xfc]){3}|[a-z][\x82\x87\x88\x8a\x8c\x8e\x9f]"
)


class Lines:
    """Iterates over lines without their ends. `number` is that of the last line given.

    While it is `live`, looking ahead goes no further than what has arrived.
    """

    def __init__(self, source: Source, encoding: str | None = None, errors: str | None = None):
        self.source, self.number, self.live = source, 0, False
        self._replaces, self._patience = errors == "replace", _FIRST_PATIENCE
        source.pauses_after = self._pauses_after
        self._encoding = _choose_encoding(source, encoding)
        self._guess: str | None = None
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
        encoding = self._encoding or "utf-8"
        invalid = f"the text is not valid {encoding}; {_OR_REPLACE}"
        # Text is decoded a block ahead. Bad bytes become surrogates, so that their line is known.
        marks = "surrogatepass" if re.search("utf.?(16|32)", encoding, re.I) else "surrogateescape"
        errors = "replace" if self._replaces else marks
        text = io.TextIOWrapper(self.source.stream, encoding, errors)
        for number in count(1):
            try:
                line = text.readline(limits.MAX_LINE + 1)
            except UnicodeError:
                raise self.source.error(invalid, number) from None
            if not line:
                return
            self.source.check_size(len(line := line.removesuffix("\n")), number, "line")
            if not line.isascii():
                if self._replaces and "\ufffd" in line:
                    self.source.tell(Alert(f"Bytes that are not {encoding} are read as \ufffd."))
                elif self._encoding is None:
                    line = self._settle(line, number)
                elif _UNDECODED.search(line):
                    raise self.source.error(invalid, number)
                # Files joined end to end have a byte-order mark at each join.
                line = line.lstrip("\ufeff")
            yield "" if line == "\x1a" else line  # DOS's end-of-file mark

    def _settle(self, line: str, number: int) -> str:
        """Decode a line that isn't ASCII. The first such line decides for the whole file."""
        is_utf8 = not _UNDECODED.search(line)
        if self._guess is None and not is_utf8:
            self.source.tell(Alert(f"Line {number} is not UTF-8; reading as Windows-1252."))
        self._guess = self._guess or ("utf-8" if is_utf8 else "cp1252")
        if self._guess == "utf-8" and is_utf8:
            return line
        data = line.encode("utf-8", "surrogateescape")
        if self._guess == "utf-8" or _SURELY_UTF8.search(line):
            cause = "the file mixes UTF-8 with other bytes"
        else:
            cause = "the text looks like neither UTF-8 nor Windows-1252"
            with suppress(UnicodeDecodeError):
                if is_utf8 or not _NOT_WESTERN.search(data):
                    return data.decode("cp1252")
        raise self.source.error(f"{cause}; {_NAME_IT}, or {_OR_REPLACE}", number)


def _choose_encoding(source: Source, given: str | None) -> str | None:
    """Return the encoding, or None where it can only be told from the text."""
    for magic, what in _FOREIGN.items():
        if source.head.startswith(magic):
            raise source.error(f"this is {what}")
    if source.head[257:263] in (b"ustar\x00", b"ustar "):
        raise source.error("this is a tar archive; unpack it")
    if source.head.startswith(_MARKS):
        return json.detect_encoding(source.head).removesuffix("-sig")
    if given is not None and codecs.lookup(given).name not in ("utf-16", "utf-32"):
        return given
    if b"\0" in source.head:
        wide = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
        encoding = max(wide, key=lambda name: _ascii_characters(source.head, name))
        if _ascii_characters(source.head, encoding) >= 3:
            source.notices.append(Alert(f"The file has zero bytes; reading as {encoding.upper()}."))
            return encoding
        if source.head.count(0) > 2 + len(source.head) // 500:
            raise source.error("this is a binary file, not text")
    return given


def _ascii_characters(head: bytes, encoding: str) -> int:
    """Count the ASCII characters of a reading that is valid and keeps the line ends."""
    with suppress(UnicodeError):
        text = codecs.getincrementaldecoder(encoding)().decode(head)
        if "\0" not in text and (b"\n" not in head or "\n" in text or "\r" in text):
            return sum(map(str.isascii, text))
    return 0
