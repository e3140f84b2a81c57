"""Plain text, with one document a line."""

from cflda.formats.documents import Document, Documents
from cflda.formats.lines import Lines
from cflda.formats.options import Request
from cflda.formats.tables.delimited import find_header, steady_delimiter

_SUFFIXES = ("", ".txt", ".text")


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


def read(lines: Lines) -> Documents:
    """A blank line is an empty document, so that results line up with the file."""
    rows = (Document(lines.number, lines.number, None, line) for line in lines)
    why = "plain text has no labels"
    return Documents(lines.source, "text", "text", False, rows, unlabelled=why)
