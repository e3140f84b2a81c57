"""The rows of any table become documents."""

from collections.abc import Iterator
from typing import Any

from cflda.formats.documents import Document, Documents, RowError, is_missing, whole_text
from cflda.formats.notes import Alert, shown, typed
from cflda.formats.options import Request
from cflda.formats.tables.columns import ColumnChooser, Columns
from cflda.formats.tables.label_cells import LabelCells
from cflda.formats.tables.label_strings import LabelStrings
from cflda.formats.tables.long_form import as_documents
from cflda.formats.tables.looks import read_mark
from cflda.formats.tables.names import header_key, suggests_labels
from cflda.formats.tables.table import KeyedTable, Record, Table

_MOST_LATE_KEYS = 20  # that get a notice


def table_documents(table: Table, request: Request) -> Documents:
    """Choose the columns, and read the rows as they are asked for."""
    columns = ColumnChooser(table, request).choose()
    cells = [value for column in columns.names for value in table.look(column).values]
    reader = (LabelStrings if table.source.is_frame else LabelCells)(request, cells, table.source)
    records = (
        _checked(table, columns, request) if isinstance(table, KeyedTable) else table.records()
    )
    rows = _documents(table, columns, reader, records)
    has_labels, has_ids = bool(columns.names or columns.marks), columns.id is not None
    if has_labels:
        long_form = request.options.long_form
        if long_form is None and columns.marks:
            long_form = False
        rows = as_documents(rows, len(table.sample), table.source, long_form, has_ids=has_ids)
    declared = list(columns.marks.values())
    return Documents(
        table.source,
        table.format,
        "text",
        has_labels,
        rows,
        [],
        declared,
        has_ids,
        columns.unlabelled,
        tuple(table.names[column] for column in columns.texts if request.options.header),
    )


def _documents(
    table: Table, columns: Columns, reader: LabelCells | LabelStrings, records: Iterator[Record]
) -> Iterator[Document]:
    missing = 0
    for number, (line, _, values) in enumerate(records, 1):
        try:
            labels = _marked(values, columns.marks) if columns.marks else None
            if columns.names:
                found = (name for c in columns.names for name in reader.read(values[c]))
                labels = tuple(dict.fromkeys(found))
            name = number if columns.id is None else _id(values[columns.id], number)
            text = "\n".join([_text(values[column]) for column in columns.texts])
        except RowError as fault:
            raise table.source.error(str(fault), line) from None
        missing += not text.strip() and all(is_missing(values[c]) for c in columns.texts)
        yield Document(name, line, labels, text)
    if missing:
        table.source.tell(missing_texts(missing))


def missing_texts(count: int) -> Alert:
    return Alert(f"Missing texts, read as empty documents: {count:,}.")


def _checked(table: KeyedTable, columns: Columns, request: Request) -> Iterator[Record]:
    """Refuse an object that lacks what is needed, and tell of keys that the sample lacked."""
    source, names, n_known, unlabelled = table.source, table.names, len(table.names), 0
    n_sampled = n_known
    guessed_marks = bool(columns.marks) and not request.options.label_columns
    for record in table.records():
        row, line = record.values, record.line
        for column in range(n_known, n_known := max(n_known, max(row, default=0) + 1)):
            if guessed_marks and read_mark(row[column]) is not None:
                known = typed("--label-column", *(names[c] for c in [*columns.marks, column]))
                cause = f"{shown(names[column])} looks like a label, but the first objects lack it"
                raise source.error(f"{cause}; give every object the same keys, or {known}", line)
            if request.labels != "ignored" and column < n_sampled + _MOST_LATE_KEYS:
                late = f"The key {shown(names[column])} first appears on line {line:,}"
                source.tell(Alert(f"{late}, and is not used."))
        if row.keys().isdisjoint(columns.texts):
            raise source.error(f"the object has no {shown(names[columns.texts[0]])}", line)
        if columns.names and row.keys().isdisjoint(columns.names):
            unlabelled += 1
            rivals = [c for c in row if suggests_labels(header_key(names[c])) and row[c]]
            if rivals and not request.options.label_columns:
                both = typed("--label-column", *(names[c] for c in [*columns.names, *rivals]))
                cause = f"the object has {shown(names[rivals[0]])}"
                cause += f" and no {shown(names[columns.names[0]])}; to read both, give {both}"
                raise source.error(cause, line)
        yield record
    if table.expected:
        raise source.error(f"no object has the key {shown(names[min(table.expected)])}")
    if unlabelled:
        source.tell(f"An object without {shown(names[columns.names[0]])} has no labels.")


def _marked(values: Any, marks: dict[int, str]) -> tuple[str, ...]:
    labels = []
    for column, name in marks.items():
        if values[column] == "0":
            continue
        mark = read_mark(values[column])
        if mark is None:
            raise RowError(
                f"{shown(name)} is {shown(values[column])}, not 0 or 1; "
                "if it isn't a label, name those that are with --label-column"
            )
        if mark:
            labels.append(name)
    return tuple(labels)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return whole_text(value)
    if is_missing(value):
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return whole_text("\n".join(value))
    if isinstance(value, list | dict | bytes):
        raise RowError("the text must be a string, or a list of strings")
    return str(value)


def _id(value: Any, number: int) -> str | int:
    if isinstance(value, list | dict):
        raise RowError("the id must be a string or a number; choose another with --id-column")
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return _text(value).strip() or number
