"""What cflda writes for people to label: its tables, and its tasks once Label Studio exports them.

They are read by their own header. Reading options are for the user's files beside them. Their texts
have been read once, so any HTML that is left in them is code that a text shows.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cflda.escaping import unguarded
from cflda.formats.documents import Documents, RowError
from cflda.formats.options import ReadOptions, Request
from cflda.formats.tables.column_profile import is_blank
from cflda.formats.tables.label_cells import written_list
from cflda.formats.tables.names import header_key
from cflda.formats.tables.nested import dig
from cflda.formats.tables.records import table_documents
from cflda.formats.tables.table import KeyedTable, Record, Table
from cflda.formats.tools import label_studio

# Under this header, a blank means "not labelled yet".
LABELS_TO_FILL = "labels ([] for none)"
_TO_FILL = header_key(LABELS_TO_FILL)
_HEADERS = [("text", "labels", "suggested", "surprise"), ("text", _TO_FILL)]


def recognises(table: Table, request: Request) -> bool:
    is_table = table.format != "jsonl" and any(table.has(*header) for header in _HEADERS)
    return is_table or _is_answered_tasks(table, request)


def read(table: Table, request: Request) -> Documents:
    if _is_answered_tasks(table, request):
        options = ReadOptions(text_columns=("text",), label_columns=("labels",), keep_html=True)
        inner = [key for data in table.find("data").filled[:1] for key in data]
        options = replace(options, **_carried(inner or table.names, request.options))
        documents = label_studio.read(table, request._replace(options=options))
    else:
        documents = _read_table(table, request)
    documents.is_own = True
    return documents


def _read_table(table: Table, request: Request) -> Documents:
    """The rows that count, without the apostrophes that keep text as text in a spreadsheet."""
    keys = [header_key(name) for name in table.names]
    takes_suggestions = [*map(header_key, request.options.label_columns)] == ["suggested"]
    labels = "suggested" if takes_suggestions else _TO_FILL if _TO_FILL in keys else "labels"
    roles = {"id": "id", "text": "text", "labels": labels}
    columns = {role: keys.index(key) for role, key in roles.items() if key in keys}
    carried = _carried(table.names, request.options)
    for column, name in enumerate(table.names):
        if (request.keep_columns or name in carried.values()) and keys[column] not in (
            *roles,
            _TO_FILL,
        ):
            columns.setdefault(name, column)
    skips_blanks = labels == _TO_FILL and request.labels != "ignored"
    # The suggestions show which names have a comma or the like.
    known = request.known_labels | _listed_names(table.find("suggested").filled)

    def rows() -> Iterator[Record]:
        skipped, is_begun = 0, False
        for record in table.records(columns.values()):
            if not record.is_good:
                continue
            values = {name: unguarded(record.values[column]) for name, column in columns.items()}
            if skips_blanks and is_blank(values["labels"]):
                skipped += 1
            else:
                is_begun = True
                yield Record(record.line, record.size, values)
        if skipped and not is_begun:
            raise table.source.error(f"no row is labelled yet; fill in {LABELS_TO_FILL!r}")
        table.source.tally("Skipped rows that are not labelled yet", skipped)

    label_names = request.options.label_names
    options = ReadOptions(long_form=False, keep_html=True, label_names=label_names, **carried)
    plain = KeyedTable(table.source, "cflda", rows())
    return table_documents(plain, request._replace(options=options, known_labels=known))


def _carried(names: list[str], options: ReadOptions) -> dict[str, Any]:
    """The options for groups and dates, as far as --keep-column brought their columns along."""
    by_key, carried = {header_key(name): name for name in names}, dict[str, Any]()
    for option in ("group_column", "date_column"):
        if (given := getattr(options, option)) and header_key(given) in by_key:
            carried[option] = by_key[header_key(given)]
    return carried | ({"date_format": options.date_format} if "date_column" in carried else {})


def _listed_names(cells: list[Any]) -> set[str]:
    names: set[str] = set()
    for cell in cells:
        with suppress(RowError):
            names.update(written_list(str(cell)) or ())
    return names


def _is_answered_tasks(table: Table, request: Request) -> bool:
    """Whether this export has the data of `pick`'s tasks, and the choices of its config."""
    if table.has("text", "pool_id", "labels"):
        return label_studio.recognises(table, request)
    tasks = table.find("data").filled[:1]
    if not (dig(tasks, "pool_id") and dig(tasks, "text")):
        return False
    return "labels" in dig(table.find("annotations").filled, "result.from_name")
