"""The rows of any table become documents."""

from bisect import bisect
from collections.abc import Iterator
from typing import Any

from cflda.formats.documents import Document, Documents, RowError, is_missing, whole_text
from cflda.formats.long_form import one_for_each_document
from cflda.formats.notes import Alert, shown, typed
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import read_mark
from cflda.formats.tables.columns import ColumnChooser, Columns
from cflda.formats.tables.groups import date_cell, group_name, hints
from cflda.formats.tables.html_cells import visible_text
from cflda.formats.tables.label_cells import is_left_empty
from cflda.formats.tables.label_values import UNCALCULATED, LabelValues, sound
from cflda.formats.tables.names import TEXT_NAMES, header_key, label_kind, suggests_labels
from cflda.formats.tables.table import KeyedTable, Record, Table, bad_record

_MOST_LATE_KEYS = 20  # that get a notice
MISSING_TEXTS = "Missing texts, read as empty documents"


def table_documents(table: Table, request: Request) -> Documents:
    """Choose the columns, and read the rows as they are asked for."""
    chooser = ColumnChooser(table, request)
    columns, options = chooser.choose(), request.options
    has_labels, ids = bool(columns.names or columns.marks), {columns.id} - {None}
    used: Any = {*columns.texts, *columns.names, *columns.marks, *ids, *columns.kept.values()}
    used |= {columns.group, columns.date} - {None}
    records, long_form = table.records({*used, *columns.blank}), request.options.long_form
    if isinstance(table, KeyedTable):
        records = _checked(table, records, columns, request)
    reader = LabelValues(table, columns, request) if has_labels else None
    if reader and columns.names:
        records = reader.studied(records)
    rows = _documents(table.source, columns, reader, records, options.keep_html)
    documents = Documents(table.source, table.format, "text", has_labels, rows, has_ids=bool(ids))
    documents.label_names, documents.unlabelled = list(columns.marks.values()), columns.unlabelled
    documents.text_columns = tuple(table.names[c] for c in columns.texts if request.options.header)
    documents.columns, documents.date_format = tuple(table.names), options.date_format
    documents.group_column = None if columns.group is None else table.names[columns.group]
    documents.date_column = None if columns.date is None else table.names[columns.date]
    if request.holds_out:
        documents.hints = hints(table, chooser.free)
    if reader:
        documents.has_vectors = reader.has_vectors
        documents.rows = one_for_each_document(
            documents, long_form, reader.has_lists, table.is_whole
        )
    return documents


def _documents(
    source: Named,
    columns: Columns,
    reader: LabelValues | None,
    records: Iterator[Record],
    keeps_html: bool,
) -> Iterator[Document]:
    good = missing = unknown = 0
    label_columns = [*columns.names, *columns.marks]
    for record in records:
        line, _, row, answer = record
        number = good + 1 + bisect(source.bad_lines, line)
        try:
            if record.is_good:
                labels = reader.read(row) if reader else None
                name = number if columns.id is None else _id(row[columns.id], number)
                cells = [_text(row[column]) for column in columns.texts]
                text = "\n".join(cells if keeps_html else map(visible_text, cells))
                good += 1
                missing += not text.strip() and all(is_missing(row[c]) for c in columns.texts)
                if reader and labels is None:
                    unknown += 1
                    continue
                kept = {own: row[c] for own, c in columns.kept.items()} if columns.kept else None
                is_blank = labels == () and not answer
                is_blank = is_blank and all(is_left_empty(row[c]) for c in label_columns)
                group = None if columns.group is None else group_name(row[columns.group])
                date = None if columns.date is None else date_cell(row[columns.date], source, line)
                yield Document(
                    name, line, labels, text, None, answer, kept, False, is_blank, group, date
                )
                continue
        except RowError as fault:
            source.reject(str(fault), line)
        if not reader:  # Only texts to tag can be live.
            yield Document(good + bisect(source.bad_lines, line), line, None, is_bad=True)
    source.tally("Set aside rows whose labels are -1, for not labelled", unknown, Alert)
    source.tally(MISSING_TEXTS, missing, Alert)


def _checked(
    table: KeyedTable, records: Iterator[Record], columns: Columns, request: Request
) -> Iterator[Record]:
    """Refuse an object that lacks what is needed, and tell of keys that the sample lacked."""
    source, names, n_known, unlabelled = table.source, table.names, len(table.names), 0
    n_sampled = n_known
    guessed_marks = bool(columns.marks) and not request.options.label_columns
    for record in records:
        row, line = record.values, record.line
        for column in range(n_known, n_known := max(n_known, max(row, default=0) + 1)):
            if guessed_marks and read_mark(row[column]) is not None:
                known = typed("--label-column", *(names[c] for c in [*columns.marks, column]))
                cause = f"{shown(names[column])} looks like a label, but the first objects lack it"
                raise source.error(f"{cause}; give every object the same keys, or {known}", line)
            if advice := _late_key_advice(names, column, columns, request):
                cause = f"the first objects lack {shown(names[column])}"
                raise source.error(f"{cause}; give {advice}", line)
            if column < n_sampled + _MOST_LATE_KEYS:
                late = f"The key {shown(names[column])} first appears on line {line:,}"
                source.tell(Alert(f"{late}, and is not used."))
        if columns.names and row.keys().isdisjoint(columns.names):
            unlabelled += 1
            rivals = [c for c in row if suggests_labels(header_key(names[c])) and row[c]]
            if rivals and not request.options.label_columns:
                both = typed("--label-column", *(names[c] for c in [*columns.names, *rivals]))
                cause = f"the object has {shown(names[rivals[0]])}"
                cause += f" and no {shown(names[columns.names[0]])}; to read both, give {both}"
                raise source.error(cause, line)
        if record.is_good and row.keys().isdisjoint(columns.texts):
            with source.at(line, is_row=True):
                raise RowError(f"the object has no {shown(names[columns.texts[0]])}")
            record = bad_record(line)
        yield record
    if table.expected:
        raise source.error(f"no object has the key {shown(names[min(table.expected)])}")
    if unlabelled:
        source.tell(f"An object without {shown(names[columns.names[0]])} has no labels.")


def _late_key_advice(names: list[str], late: int, columns: Columns, request: Request) -> str:
    """What to give for a key that would have been labels or text, had the sample held it."""
    key, options = header_key(names[late]), request.options
    if request.labels == "ignored":
        return ""
    kinds = {label_kind(header_key(names[column])) for column in columns.names}
    is_labels = label_kind(key) and not columns.marks and kinds <= {label_kind(key)}
    is_text = key in TEXT_NAMES and header_key(names[columns.texts[0]]) != "text"
    if is_labels and not options.label_columns:
        option, chosen = "--label-column", [names[column] for column in columns.names]
    elif is_text and not options.text_columns and request.trained_on is None:
        option, chosen = "--text-column", [names[column] for column in columns.texts]
    else:
        return ""
    without = f", or {typed(option, *chosen)} to leave it out" if chosen else ""
    return f"{typed(option, *chosen, names[late])} to read it{without}"


def _text(value: Any) -> str:
    if isinstance(value, str):
        return whole_text(sound(value) if value is UNCALCULATED else value)
    if is_missing(value):
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return whole_text("\n".join(value))
    if isinstance(value, list | dict | bytes):
        raise RowError("the text must be a string, or a list of strings")
    return str(value)


def _id(value: Any, number: int) -> str | int:
    if isinstance(value, str):
        return _text(value).strip() or number
    if isinstance(value, list | dict):
        raise RowError("the id must be a string or a number; choose another with --id-column")
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return _text(value).strip() or number
