"""fastText: one document a line, with `__label__` before each label, wherever in the line."""

import re

from cflda.formats.documents import Documents
from cflda.formats.lines import Lines
from cflda.formats.long_form import line_documents
from cflda.formats.options import Request
from cflda.formats.tables.delimited import NO_DELIMITER, Splitter
from cflda.formats.tables.names import header_evidence

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")
# doccano quotes a line as CSV does, and ends it with the comments.
_QUOTED, _COMMENT = '"__label__', " __comment__"


def recognises(lines: Lines, request: Request) -> bool:
    """Most of the first lines have a label, and the first is no table's header."""
    start = [line[:100_000].removeprefix('"') for line in lines.peek(20) if line.strip()]
    labelled = [labels for labels in map(_LABEL.findall, start) if labels]
    if 2 * len(labelled) <= len(start) and not (labelled and _is_quoted(lines)):
        return False
    is_csv = all(re.search(r"[,;].", labels[-1]) for labels in labelled)
    return not (is_csv or header_evidence(re.split("[,;\t]", start[0]), request.options)[1])


def read(lines: Lines, request: Request) -> Documents:
    opening = ('"' if _is_quoted(lines) else _QUOTED) * request.options.quotes
    records = Splitter(lines, NO_DELIMITER, opening).records()
    rows = ((record.line, record.values[0].partition(_COMMENT)[0]) for record in records)
    return line_documents(lines.source, "fasttext", rows, _split, request)


def _split(line: str) -> tuple[str, list[str]]:
    return _LABEL.sub("", line).strip(), _LABEL.findall(line)


def _is_quoted(lines: Lines) -> bool:
    return any(line.startswith(_QUOTED) for line in lines.peek(1000))
