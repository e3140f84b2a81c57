"""Parquet files, a few rows and columns at a time. A row's number stands in for its line."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from cflda.formats import limits
from cflda.formats.source import Source
from cflda.formats.tables.nested import paths
from cflda.formats.tables.table import Record, Row, Table

MAGIC = b"PAR1\x15"
_LIBRARY = ("pyarrow.parquet", "parquet", "Parquet file")
_BATCH_BYTES = 2**28


class ParquetTable(Table):
    """Reads a column only once it is looked at or used."""

    def __init__(self, source: Source) -> None:
        self._source, self._packed = source, (stream := source.seekable()).seek(0, os.SEEK_END)
        with source.library(*_LIBRARY) as parquet:
            self._file = parquet.ParquetFile(stream)
            self._fields, schema = self._file.schema_arrow.names, self._file.schema_arrow
        if len(self._fields) > limits.MAX_COLUMNS:
            raise source.error(f"there are more than the limit of {limits.MAX_COLUMNS:,} columns")
        # pandas keeps its index under such a name.
        names = ["" if name.startswith("__index_level_") else name for name in self._fields]
        lines = range(1, self._file.metadata.num_rows + 1)
        super().__init__(source, "parquet", None, names, (Record(n, 0, Row()) for n in lines))
        with suppress(KeyError, TypeError, ValueError, RecursionError):
            for path, own in paths(json.loads(schema.metadata[b"huggingface"])["info"]["features"]):
                if path.endswith(".names") and isinstance(own, list):  # a ClassLabel's
                    self.classes[path.replace(".feature.", ".")[:-6]] = list(map(str, own))

    def _sampled(self, column: int) -> list[Any]:
        alone = Table(self.source, self.format, None, [], self._read([column]))
        return [record.values[column] for record in alone.sample]

    def _read(self, columns: Collection[int]) -> Iterator[Record]:
        source, file, number, unpacked = self._source, self._file.reader, 0, 0
        names, groups = {self._fields[column] for column in columns}, range(file.num_row_groups)
        read = [column for column, name in enumerate(self._fields) if name in names]
        with source.library(*_LIBRARY):
            parts = [n for n, path in enumerate(file.column_paths) if path[0] in names]
            for group in groups:  # reading no rows raises for damage that would abort `column`
                next(file.iter_batches(0, [group], parts, use_threads=False), None)
            chunks = [file.metadata.row_group(group).column(n) for group in groups for n in parts]
            sizes = [chunk.total_uncompressed_size + chunk.num_values // 8 for chunk in chunks]
            source.check_growth(sum(sizes), self._packed)
            # Every row of a batch may repeat one value that is as large as its whole column.
            batch_size = min(max(_BATCH_BYTES // max([1, *sizes]), 4), 1000)
            for batch in file.iter_batches(batch_size, groups, parts, use_threads=False):
                source.check_growth(unpacked := unpacked + batch.nbytes, self._packed)
                for values in zip(*map(_as_python, batch.columns), strict=True):
                    size = sum(len(value) for value in values if isinstance(value, str | list))
                    source.check_size(size, number := number + 1)
                    yield Record(number, size, Row(zip(read, values, strict=True)))


def _as_python(column: Any) -> list[Any]:
    """A time that Python can't hold is no text and no label, so it may be left out."""
    is_time = re.search(r"(timestamp|date\d\d|time\d\d|duration)\[", str(column.type))
    with suppress(*(OverflowError, ValueError) if is_time else ()):
        return column.to_pylist()
    if str(column.type).startswith("timestamp[ns"):  # Only pandas holds nanoseconds.
        return _as_python(column.cast("timestamp[us]", safe=False))
    return [None] * len(column)
