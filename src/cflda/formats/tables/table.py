"""What every container of rows becomes: named columns, a sample of the rows, and the rest."""

from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain, dropwhile
from typing import Any, NamedTuple

from cflda.formats import limits
from cflda.formats.documents import Answer
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import Look
from cflda.formats.tables.names import header_key
from cflda.formats.tables.nested import dig


class Record(NamedTuple):
    line: int
    size: int  # in characters
    values: Any  # by column
    answer: Answer | None = None

    @property
    def is_good(self) -> bool:
        """A bad row leaves an empty record, or those before it would wait for a live next one."""
        return self.size >= 0


def bad_record(line: int) -> Record:
    return Record(line, -1, Row())


class Table:
    """Rows with a value for each column. Columns and separators are guessed from the `sample`."""

    sample_rows: float = 1000
    sample_characters: float = 4_000_000

    def __init__(
        self, source: Named, format: str, line: int | None, names: list[str], rows: Iterator[Record]
    ) -> None:
        self.source, self.format, self.names, self._rest = source, format, names, rows
        self.line = line  # the header's, if the first row might have been a document
        self.sample: list[Record] = []
        self.is_whole, size = True, 0  # whether the sample is all there is
        for record in dropwhile(lambda own: not own.is_good, rows):
            self.sample.append(record)
            size += record.size
            is_full = len(self.sample) == self.sample_rows or size > self.sample_characters
            if is_full or source.pauses_after(record.line):
                self.is_whole = False
                break
        self._looks: dict[int, Look] = {}
        self.paths: dict[int, tuple[int, str]] = {}  # columns that are a path within another
        self.classes: dict[str, list[str]] = {}  # by column, the names that its numbers stand for

    def records(self, used: Collection[int]) -> Iterator[Record]:
        """Every row, once, with at least these columns."""
        paths = {column: self.paths[column] for column in used if column in self.paths}
        records = self._read({paths[c][0] if c in paths else c for c in used})

        def with_paths(record: Record) -> Record:
            inner = {c: dig(record.values[outer], path) for c, (outer, path) in paths.items()}
            return record._replace(values=Row(dict(self._items(record)) | inner))

        return map(with_paths, records) if paths else records

    def objects(self) -> Iterator[Record]:
        """Every row, once, with its values by name."""
        for record in self._read(range(len(self.names))):
            if record.is_good:
                yield record._replace(values={self.names[c]: v for c, v in self._items(record)})

    def look(self, column: int) -> Look:
        """What a column's sample looks like."""
        if column not in self._looks:
            outer, path = self.paths.get(column, (column, ""))
            values = self.look(outer).values if path else self._sampled(column)
            self._looks[column] = Look([dig(value, path) for value in values])
        return self._looks[column]

    def find(self, name: str) -> Look:
        """The look of the column with this name, which is empty if there is none."""
        keys, key = [header_key(own) for own in self.names], header_key(name)
        return self.look(keys.index(key)) if key in keys else Look([])

    def has(self, *keys: str) -> bool:
        return set(map(header_key, self.names)).issuperset(keys)

    def expect(self, name: str) -> list[int]:
        """The column for a name that the sample lacks, if a later row could bring it."""
        return []

    def _read(self, columns: Collection[int]) -> Iterator[Record]:
        return chain(self.sample, self._rest)

    def _sampled(self, column: int) -> list[Any]:
        return self._columns.get(column, [])

    def _items(self, record: Record) -> Iterator[tuple[int, Any]]:
        row = record.values
        return iter(row.items()) if isinstance(row, Row) else enumerate(row[: len(self.names)])

    @cached_property
    def _columns(self) -> dict[int, list[Any]]:
        columns: dict[int, list[Any]] = {}
        for record in self.sample:
            for column, value in self._items(record):
                columns.setdefault(column, []).append(value)
        return columns


class Row(dict[int, Any]):
    """An object's values by column. A key that it lacks has None."""

    def __missing__(self, column: int) -> None:
        return None


class KeyedTable(Table):
    """Objects, each with keys of its own. "Text" in one is "text" in another.

    `names` grows as later objects bring new keys.
    """

    def __init__(self, source: Named, format: str, objects: Iterator[Record]) -> None:
        self.expected: set[int] = set()  # asked for by an option, and not yet seen
        self._numbers: dict[str, int] = {}
        self._by_spelling: dict[str, int] = {}
        super().__init__(source, format, None, [], map(self._arranged, objects))
        if not self.sample:
            cause = "no row can be read" if source.bad_lines else "the file has no documents"
            raise source.error(cause, min(source.bad_lines, default=None))

    def expect(self, name: str) -> list[int]:
        if self.is_whole:
            return []
        self.expected.add(column := self._column(name, Row()))
        return [column]

    def _arranged(self, record: Record) -> Record:
        row, numbers = Row(), self._numbers
        row.update((numbers[key], value) for key, value in record.values.items() if key in numbers)
        if len(row) < len(record.values):
            for key in [key for key in record.values if key not in numbers]:
                row[self._column(key, row)] = record.values[key]
            if len(numbers) > limits.MAX_COLUMNS:
                cause = f"there are more than the limit of {limits.MAX_COLUMNS:,} keys"
                raise self.source.error(cause, record.line)
        if self.expected:
            self.expected -= row.keys()
        return Record(record.line, record.size, row, record.answer)

    def _column(self, key: str, row: Row) -> int:
        column = self._by_spelling.setdefault(header_key(key), len(self.names))
        if column in row or column == len(self.names):
            column = len(self.names)
            self.names.append(key)
        self._numbers[key] = column
        return column
