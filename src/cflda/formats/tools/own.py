"""The tables that cflda writes for people to edit, known by their header."""

from collections.abc import Iterator

from cflda.escaping import unguarded
from cflda.formats.documents import Documents
from cflda.formats.options import Request
from cflda.formats.tables.column_profile import is_blank
from cflda.formats.tables.names import header_key
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table

# Under this header, a blank means "not labelled yet".
LABELS_TO_FILL = "labels ([] for none)"
_TO_FILL = header_key(LABELS_TO_FILL)
_HEADERS = [("text", "labels", "suggested", "surprise"), ("text", _TO_FILL)]


def recognises(table: Table, request: Request) -> bool:
    keys = set(map(header_key, table.names))
    return table.format != "jsonl" and any(map(keys.issuperset, _HEADERS))


def read(table: Table, request: Request) -> Documents:
    """Take off the apostrophes that keep text as text in a spreadsheet."""
    to_fill = next((name for name in table.names if header_key(name) == _TO_FILL), None)

    def rows() -> Iterator[Record]:
        skipped, is_begun = 0, False
        for line, size, row, _ in table.objects():
            values = {"labels" if k == to_fill else k: unguarded(v) for k, v in row.items()}
            if request.labels != "ignored" and to_fill and is_blank(row.get(to_fill)):
                skipped += 1
            else:
                is_begun = True
                yield Record(line, size, values)
        if skipped and not is_begun:
            raise table.source.error(f"no row is labelled yet; fill in {LABELS_TO_FILL!r}")
        table.source.tally("Skipped rows that are not labelled yet", skipped)

    flat = KeyedTable(table.source, "cflda", rows())
    return table_documents(flat, request.with_defaults(long_form=False))
