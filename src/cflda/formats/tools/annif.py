"""Annif's corpora: a text and its subjects' URIs, as TSV with no header, CSV or JSON Lines."""

import re
from collections.abc import Iterator

from cflda.formats.documents import Documents, RowError
from cflda.formats.lines import Lines
from cflda.formats.long_form import line_documents
from cflda.formats.notes import Alert
from cflda.formats.options import Request
from cflda.formats.tables.nested import dig
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

_URIS = re.compile(r"(?:\s*+<[a-z][\w+.-]*+:[^<>\s]++>)++\s*", re.IGNORECASE)


def recognises_lines(lines: Lines) -> bool:
    """Each of the first lines is a text, a tab, and nothing but URIs in angle brackets."""
    fields = [line.partition("\t")[2] for line in lines.peek(100) if line.strip()]
    filled = list(filter(str.strip, fields))
    return 2 * len(filled) > len(fields) and all(map(_URIS.fullmatch, filled))


def read_lines(lines: Lines, request: Request) -> Documents:
    def split(line: str) -> tuple[str, list[str]]:
        text, tab, uris = line.partition("\t")
        if not tab and request.labels != "ignored":
            if _URIS.fullmatch(line[line.rfind("<") :]):
                raise RowError("expected a tab between the text and its URIs")
            lines.source.tell(Alert("A line with no tab is read as a text with no subjects."))
        if "<" in uris and not _URIS.fullmatch(uris):
            raise RowError("expected a text, a tab, and URIs in angle brackets")
        return text, _names(uris, request)

    rows = ((lines.number, line) for line in lines)
    return line_documents(lines.source, "annif", rows, split, request)


def recognises(table: Table, request: Request) -> bool:
    has_uris = any(dig(own, "uri") for own in table.find("subjects").filled[:1])
    return table.has("text") and (table.has("subject_uris") or has_uris)


def read(table: Table, request: Request) -> Documents:
    def objects() -> Iterator[Record]:
        for record in table.objects():
            if isinstance(uris := record.values.get("subject_uris"), str):
                record.values["subject_uris"] = _names(uris, request) or None
            yield record

    column = "subject_uris" if table.has("subject_uris") else "subjects"
    flat = KeyedTable(table.source, "annif", objects())
    return table_documents(flat, request.with_defaults(label_columns=column))


def _names(uris: str, request: Request) -> list[str]:
    """URIs without their brackets, unless a model has learned them with."""
    found = uris.replace("><", "> <").split()
    return [uri if uri in request.known_labels else uri.strip("<>") for uri in found]
