"""Annif's corpora: a text and its subjects' URIs, as TSV with no header, CSV or JSON Lines."""

import re
from collections.abc import Iterator

from cflda.formats.documents import Document, Documents, RowError
from cflda.formats.lines import Lines
from cflda.formats.notes import Alert
from cflda.formats.options import Request
from cflda.formats.tables.label_cells import distinct
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_URIS = re.compile(r"(?:\s*+<[a-z][\w+.-]*+:[^<>\s]++>)++\s*", re.IGNORECASE)


def recognises_lines(lines: Lines) -> bool:
    """Each of the first lines is a text, a tab, and nothing but URIs in angle brackets."""
    fields = [line.partition("\t")[2] for line in lines.peek(100) if line.strip()]
    filled = list(filter(str.strip, fields))
    return 2 * len(filled) > len(fields) and all(map(_URIS.fullmatch, filled))


def read_lines(lines: Lines, request: Request) -> Documents:
    def rows() -> Iterator[Document]:
        for number, line in enumerate(filter(str.strip, lines), 1):
            text, tab, uris = line.partition("\t")
            if not tab and request.labels != "ignored":
                lines.source.tell(Alert("A line with no tab is read as a text with no subjects."))
            try:
                if "<" in uris and not _URIS.fullmatch(uris):
                    raise RowError("expected a text, a tab, and URIs in angle brackets")
                labels = None if request.labels == "ignored" else distinct(_names(uris, request))
            except RowError as fault:
                raise lines.error(str(fault)) from None
            yield Document(number, lines.number, labels, text)

    return Documents(lines.source, "annif", "text", request.labels != "ignored", rows())


def recognises(table: Table, request: Request) -> bool:
    subjects = table.find("subjects")
    first = next(iter(subjects.filled), None) if subjects else None
    has_objects = isinstance(first, list) and all(isinstance(s, dict) and "uri" in s for s in first)
    return bool(table.find("text") and (table.find("subject_uris") or (first and has_objects)))


def read(table: Table, request: Request) -> Documents:
    def objects() -> Iterator[Record]:
        for record in table.objects():
            if isinstance(uris := record.values.get("subject_uris"), str):
                record.values["subject_uris"] = _names(uris, request)
            yield record

    column = "subject_uris" if table.find("subject_uris") else "subjects"
    flat = KeyedTable(table.source, "annif", objects())
    return table_documents(flat, request.with_defaults(label_columns=column))


def _names(uris: str, request: Request) -> list[str]:
    """URIs without their brackets, unless a model has learned them with."""
    found = uris.replace("><", "> <").split()
    return [uri if uri in request.known_labels else uri.strip("<>") for uri in found]
