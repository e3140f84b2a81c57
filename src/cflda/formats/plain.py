"""Plain text, with one document a line."""

import re
from itertools import pairwise

from cflda.formats.documents import Document, Documents
from cflda.formats.lines import Lines
from cflda.formats.options import Request
from cflda.formats.tables.delimited import find_header, steady_delimiter

_SUFFIXES = ("", ".txt", ".text")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]?(\s|$)|[。！？]""")
_WRAPPING_WIDTHS = range(30, 136)
_FEWEST_CUTS = 4


def recognises(lines: Lines, request: Request) -> bool:
    """Documents to predict, in a file with no sign of a header or of columns."""
    options, start = request.options, lines.peek(200)
    has_columns = options.text_columns or options.id_column or options.delimiter
    if request.labels != "ignored" or lines.source.suffix not in _SUFFIXES or has_columns:
        return False
    if not any(map(str.isalnum, "".join(start)[:10_000])):
        return False
    sign = "\t" if 2 * sum("\t" in line.strip() for line in start) > len(start) else None
    sign = sign or steady_delimiter(start)
    # In a sentence, a space follows a comma.
    is_prose = all(line.count(sign or "") == line.count(f"{sign} ") for line in start)
    if sign and not (sign in ",;" and is_prose):
        return False
    header = find_header(lines, options, "csv")
    is_first = not any(start[: header.skip]) and (header.roles >= header.width or bool(sign))
    return not (options.header and (header.is_sure or (header.roles and is_first)))


def ask_if_wrapped(lines: Lines) -> None:
    """Refuse prose whose lines run to a margin, and go on in the next within a sentence."""
    start = [line.rstrip() for line in lines.peek(200)]
    lengths = sorted(len(line) for line in start if line)
    width = lengths[len(lengths) * 9 // 10]
    if width not in _WRAPPING_WIDTHS or not any(map(_SENTENCE_END.search, start)):
        return
    pairs = [(line, after.split()[0]) for line, after in pairwise(start) if line and after]
    unended = [(line, word) for line, word in pairs if not _SENTENCE_END.search(line[-2:])]
    # The next word didn't fit. In a font of uneven widths, it may seem to.
    carried = [word for line, word in unended if len(line) + 1 + len(word) > 0.93 * width]
    is_full = len(carried) >= max(_FEWEST_CUTS, 0.6 * len(unended), 0.3 * len(pairs))
    if is_full and sum(word[:2].istitle() for word in carried) < 0.7 * len(carried):
        raise lines.source.error(
            "this looks like one text whose lines are wrapped; give --format document to read it "
            "whole, or --format text for a document on each line"
        )


def read(lines: Lines) -> Documents:
    """A blank line is an empty document, so that results line up with the file."""
    rows = (Document(lines.number, lines.number, None, line) for line in lines)
    why = "plain text has no labels"
    return Documents(lines.source, "text", "text", False, rows, unlabelled=why)
