"""Which encoding some bytes are in. charset-normalizer judges, among the few that we allow.

Given a free choice, it takes short Windows-1252 for its neighbours. It is imported only for a file
that isn't UTF-8.
"""

import codecs
import json
import re

from cflda.formats.notes import Alert
from cflda.formats.source import Source

SAMPLE_BYTES = 400  # judged at once: fewer say too little, and more would hide one foreign row
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# The library's own 0.2 refuses much Finnish, and English with signs. At 0.5 some Japanese passes.
_MOST_MESS = 0.45
_AROUND_NON_ASCII = re.compile(rb"[\x00-\x7f]{0,8}(?:[\x80-\xff]+[\x00-\x7f]{0,8})+")
# The library passes the accents of Mac and DOS files, which read as "cafŽ" and "caf‚".
_MAC_OR_DOS = re.compile(rb"[a-z][\x82\x87\x88\x8a\x8c\x8e\x9f]")


def encoding_at_start(source: Source, given: str | None) -> str | None:
    """The encoding that a mark, the user or zero bytes tell, or None if only the text can."""
    head = source.head
    if head.startswith(_MARKS):
        return json.detect_encoding(head).removesuffix("-sig")
    if given is not None and codecs.lookup(given).name not in ("utf-16", "utf-32"):
        return given
    if head.count(0) <= 2 + len(head) // 500:  # a stray few
        return given
    found = _best_of(["utf_8", *_WIDE], head[: len(head) // 4 * 4])
    if found not in _WIDE:
        raise source.error("this is a binary file, or its encoding must be named with --encoding")
    name = codecs.lookup(found).name
    source.notices.append(Alert(f"The file has zero bytes; reading as {name.upper()}."))
    return name


def excerpt(line: bytes) -> bytes:
    """The bytes that aren't ASCII, with a little context. More would drown them."""
    return b"" if line.isascii() else b" ".join(_AROUND_NON_ASCII.findall(line)) + b" "


def is_windows_1252(sample: bytes) -> bool:
    """Whether excerpts read as text in Windows-1252."""
    return not _MAC_OR_DOS.search(sample) and _best_of(["cp1252"], sample) is not None


def _best_of(encodings: list[str], sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    best = from_bytes(
        sample, threshold=_MOST_MESS, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    return None if best is None else best.encoding
