"""Tables with a row for each label of a document, and other rows that repeat a document."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice

from cflda.formats.documents import Document, Documents, distinct
from cflda.formats.gathering import labels_hash, merged
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.spool import no_room, read_ahead

# With no ids, so many of the texts must recur under other labels before the file is in doubt.
_DOUBTFUL_SHARE = 0.1
_ROWS_PER_INSERT = 500
_CLASHES = """
    SELECT count(*) OVER (), key, min(line) FROM rows
    GROUP BY key HAVING min(labels) < max(labels) ORDER BY min(line) LIMIT 1
"""
_OTHER_LINE = """
    SELECT min(line) FROM rows
    WHERE key = ?1 AND labels != (SELECT labels FROM rows WHERE key = ?1 ORDER BY rowid)
"""


def line_documents(
    file: Named,
    format: str,
    lines: Iterator[tuple[int, str]],
    split: Callable[[str], tuple[str, list[str]]],
    request: Request,
) -> Documents:
    """For a format that has a document's text and labels on one line."""
    has_labels = request.labels != "ignored"

    def rows() -> Iterator[Document]:
        for number, (place, line) in enumerate((own for own in lines if own[1].strip()), 1):
            with file.at(place, is_row=True):
                text, names = split(line)
                labels = distinct(names) if has_labels else None
                yield Document(number, place, labels, text, is_blank=labels == ())

    documents = Documents(file, format, "text", has_labels, rows())
    if has_labels:
        documents.rows = one_for_each_document(documents, request.options.long_form)
    return documents


def one_for_each_document(
    documents: Documents, long_form: bool | None, has_lists: bool = False, is_small: bool = False
) -> Iterator[Document]:
    """The rows, joined if the user says that a document has several, or the file shows it."""
    if long_form is None and (documents.has_ids or not has_lists):
        return _merged_if_long(documents, documents.rows, has_lists, is_small)
    return merged(documents, documents.rows) if long_form else documents.rows


def _merged_if_long(
    documents: Documents, rows: Iterator[Document], has_lists: bool, is_small: bool
) -> Iterator[Document]:
    """Join rows of one label each that share an id and a text, however far apart they are.

    Other repeats under other labels have several readings, and are refused. `has_lists` says that
    a row is already known to hold several labels.
    """
    source = documents.file
    try:
        # An unnamed database moves to a private file as it grows.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            repeats = _Repeats(database, documents.has_ids, has_lists)
            rows = repeats.noted(rows)
            if may_be_long := documents.has_ids and not has_lists:
                waiting = read_ahead(rows, source, is_small)
                rows = chain(list(islice(waiting, 1)), waiting)
            else:
                yield from rows
            clash = repeats.first_clash()
            is_long = may_be_long and clash is not None and not repeats.has_lists
            if clash and not is_long:
                _refuse(documents, repeats, *clash)
    except sqlite3.Error as error:
        raise source.error(no_room(error)) from None
    yield from merged(documents, rows) if is_long else rows


class _Repeats:
    """Finds the rows that have the same text, and id if there are ids, under other labels."""

    def __init__(self, database: sqlite3.Connection, has_ids: bool, has_lists: bool) -> None:
        self._database, self._has_ids, self.has_lists = database, has_ids, has_lists
        database.execute("CREATE TABLE rows (key, labels, line)")

    def noted(self, rows: Iterator[Document]) -> Iterator[Document]:
        batch, last_id, text = list[tuple[int, int, int]](), None, None
        for row in rows:
            # People leave out the text where the row above has it.
            text = text if row.id == last_id and not row.text else row.text
            last_id = row.id
            if row.labels and len(row.labels) > 1:
                self.has_lists = True
            if text and row.labels and (self._has_ids or not self.has_lists):
                key = hash((row.id if self._has_ids else None, text))
                batch.append((key, labels_hash(row.labels), row.line))
            if len(batch) == _ROWS_PER_INSERT:
                self._insert(batch)
            yield row
        self._insert(batch)

    def _insert(self, batch: list[tuple[int, int, int]]) -> None:
        self._database.executemany("INSERT INTO rows VALUES (?, ?, ?)", batch)
        batch.clear()

    def first_clash(self) -> tuple[int, int, int] | None:
        """How many documents have rows that differ, and two lines of the first that has."""
        if not (found := self._database.execute(_CLASHES).fetchone()):
            return None
        count, key, line = found
        return count, line, self._database.execute(_OTHER_LINE, [key]).fetchone()[0]

    def count_documents(self) -> int:
        return self._database.execute("SELECT count(DISTINCT key) FROM rows").fetchone()[0]


def _refuse(documents: Documents, repeats: _Repeats, count: int, line: int, later: int) -> None:
    """Without ids, a few texts that recur are only short texts that several people wrote."""
    if documents.has_ids:
        raise documents.file.error(
            f"this row repeats the id and the text of line {line:,} under other labels; delete "
            "the row that doesn't hold, or give --long-form if both do, or --no-long-form if each "
            "row is a document",
            later,
        )
    if not repeats.has_lists and count >= max(_DOUBTFUL_SHARE * repeats.count_documents(), 2):
        raise documents.file.error(
            f"texts recur under other labels, as this one does on line {later:,}; give --long-form "
            "if each is one document, or --no-long-form if each row is",
            line,
        )
