"""fastText: one document a line, with `__label__` before each label, wherever in the line."""

import re
from collections.abc import Iterator

from cflda.formats.documents import Document, Documents, RowError
from cflda.formats.lines import Lines
from cflda.formats.options import Request
from cflda.formats.tables.label_cells import distinct
from cflda.formats.tables.names import header_evidence

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def recognises(lines: Lines, request: Request) -> bool:
    """Most of the first lines have a label, and the first is no table's header."""
    start = [line[:100_000] for line in lines.peek(20) if line.strip()]
    labelled = [labels for labels in map(_LABEL.findall, start) if labels]
    if 2 * len(labelled) <= len(start):
        return False
    is_csv = all(re.search(r"[,;].", labels[-1]) for labels in labelled)
    return not (is_csv or header_evidence(re.split("[,;\t]", start[0]), request.options)[1])


def read(lines: Lines, request: Request) -> Documents:
    def rows() -> Iterator[Document]:
        for number, line in enumerate(filter(str.strip, lines), 1):
            try:
                labels = None if request.labels == "ignored" else distinct(_LABEL.findall(line))
            except RowError as fault:
                raise lines.error(str(fault)) from None
            yield Document(number, lines.number, labels, _LABEL.sub("", line).strip())

    return Documents(lines.source, "fasttext", "text", request.labels != "ignored", rows())
