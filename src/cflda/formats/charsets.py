"""Which encoding some bytes are in. charset-normalizer judges, among the few that we allow.

Given a free choice, it takes short Windows-1252 for its neighbours. It is imported only for a file
that isn't UTF-8.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from cflda.formats import limits
from cflda.formats.notes import Alert
from cflda.formats.source import Source

NumberedLines = Iterator[tuple[int, str]]
OR_REPLACE = "if only a few bytes are bad, give --encoding-errors replace"
UNDECODED = re.compile("[\ud800-\udfff]")  # what a byte that isn't valid is read as
_NAME_IT = f"name it with --encoding, or {OR_REPLACE}"
_MOST_LINES_AHEAD = 1000  # that are read to judge an encoding
_SAMPLE_BYTES = 400  # judged at once: fewer say too little, and more would hide one foreign row
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# The library's own 0.2 refuses much Finnish, and English with signs. At 0.5 some Japanese passes.
_MOST_MESS = 0.45
# Central European and Turkish text reads cleanly as Windows-1252 too, but less like a language.
# Western text seldom gives a rival such a lead. A long file might, so only its start counts.
_RIVALS, _CLEAR_LEAD, _RANKED_SAMPLES = ["cp1250", "cp1254"], 0.02, 5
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
    found = _ranked(["utf_8", *_WIDE], head[: len(head) // 4 * 4])
    if not found or found[0].encoding not in _WIDE:
        raise source.error("this is a binary file, or its encoding must be named with --encoding")
    name = codecs.lookup(found[0].encoding).name
    source.notices.append(Alert(f"The file has zero bytes; reading as {name.upper()}."))
    return name


def utf8_or_windows_1252(
    lines: NumberedLines, source: Source, would_wait: Callable[[int], bool]
) -> NumberedLines:
    """A file is one or the other throughout, however late its first accent comes."""
    has_utf8, sample, n_judged = False, b"", 0
    for first, line in lines:
        if line.isascii() or not (sample or UNDECODED.search(line)):
            has_utf8 = has_utf8 or not line.isascii()
            yield first, line
            continue
        if not sample:
            source.tell(Alert(f"Line {first} is not UTF-8; reading as Windows-1252."))
        block, fresh = _enough_to_judge(first, line, lines, would_wait)
        sample = sample[max(len(sample) + len(fresh) - _SAMPLE_BYTES, 0) :] + fresh
        if fault := _fault_as_windows_1252(sample, _RIVALS if n_judged < _RANKED_SAMPLES else []):
            raise source.error(f"the file's encoding {fault}; {_NAME_IT}", first)
        n_judged += 1
        for number, line in block:
            if has_utf8 or _holds_utf8(line):
                raise source.error(
                    f"the file's encoding mixes UTF-8 with another; {_NAME_IT}", number
                )
            yield number, _bytes_of(line).decode("cp1252")


def _enough_to_judge(
    number: int, line: str, lines: NumberedLines, would_wait: Callable[[int], bool]
) -> tuple[list[tuple[int, str]], bytes]:
    """This line and some that follow it, and their excerpts. A live source isn't waited for."""
    block, sample, size = [(number, line)], _excerpt(line), len(line)
    while len(sample) < _SAMPLE_BYTES and len(block) < _MOST_LINES_AHEAD:
        if would_wait(number + 1) or size > limits.MAX_LINE or not (following := next(lines, None)):
            break
        block.append(following)
        number, line = following
        sample, size = sample + _excerpt(line), size + len(line)
    return block, sample


def _excerpt(line: str) -> bytes:
    """The bytes that aren't ASCII, with a little context. More would drown them."""
    return b"" if line.isascii() else b" ".join(_AROUND_NON_ASCII.findall(_bytes_of(line))) + b" "


def _fault_as_windows_1252(sample: bytes, rivals: list[str]) -> str | None:
    """What speaks against reading these excerpts as Windows-1252, if anything does."""
    found = _ranked(["cp1252", *rivals], sample)
    western = next((match for match in found if "cp1252" in match.could_be_from_charset), None)
    if western is None or _MAC_OR_DOS.search(sample):
        return "is neither UTF-8 nor Windows-1252"
    # A rival that only makes letters of signs, as Ł of £, gains a lead that means nothing.
    pairs = zip(str(western), str(found[0]), strict=True)
    has_other_letters = any(ours != theirs and ours.isalpha() for ours, theirs in pairs)
    if has_other_letters and found[0].coherence > western.coherence + _CLEAR_LEAD:
        return f"is not UTF-8, and looks more like {found[0].encoding} than cp1252"
    return None


def _ranked(encodings: list[str], sample: bytes) -> list[Any]:
    """The library's matches, best first."""
    from charset_normalizer import from_bytes

    return list(
        from_bytes(sample, threshold=_MOST_MESS, cp_isolation=encodings, preemptive_behaviour=False)
    )


def _bytes_of(line: str) -> bytes:
    return line.encode("utf-8", "surrogateescape")


def _holds_utf8(line: str) -> bool:
    """Whether the line is UTF-8 and not ASCII, or has one of Windows-1252's characters in UTF-8."""
    if line.isascii():
        return False
    return not UNDECODED.search(line) or not line.encode("cp1252", "ignore").isascii()
