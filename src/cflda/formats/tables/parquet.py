"""Parquet files, a few rows at a time. A row's number stands in for its line."""

import os
from collections.abc import Iterator
from typing import Any

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.source import Source
from cflda.formats.tables.extras import import_extra
from cflda.formats.tables.table import Record, Table

MAGIC = b"PAR1\x15"
_BATCH_BYTES = 2**28


def read_parquet(source: Source) -> Table:
    parquet, stream = import_extra("pyarrow.parquet", "parquet", source), source.seekable()
    try:
        file = parquet.ParquetFile(stream)
        names = file.schema_arrow.names
    except Exception as error:
        raise _damaged(source, error) from None
    if len(names) > limits.MAX_COLUMNS:
        raise source.error(f"there are more than the limit of {limits.MAX_COLUMNS:,} columns")
    # pandas keeps its index under such a name.
    names = ["" if name.startswith("__index_level_") else name for name in names]
    return Table(
        source, "parquet", None, names, _records(file, source, stream.seek(0, os.SEEK_END))
    )


def _records(file: Any, source: Source, packed: int) -> Iterator[Record]:
    number = unpacked = 0
    try:
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        sizes = [chunk.total_uncompressed_size + chunk.num_values // 8 for chunk in chunks]
        source.check_growth(sum(sizes), packed)
        # Every row of a batch may repeat one value that is as large as its whole column.
        batch_size = min(max(_BATCH_BYTES // max([1, *sizes]), 4), 1000)
        for batch in file.iter_batches(batch_size, use_threads=False):
            source.check_growth(unpacked := unpacked + batch.nbytes, packed)
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                size = sum(len(value) for value in values if isinstance(value, str | list))
                if size > limits.MAX_LINE:
                    cause = f"the row is longer than the limit of {limits.MAX_LINE:,} characters"
                    raise source.error(cause, number + 1)
                yield Record(number := number + 1, size, values)
    except (DataError, MemoryError):
        raise
    except Exception as error:
        raise _damaged(source, error) from None


def _damaged(source: Source, error: Exception) -> DataError:
    """Which errors pyarrow raises on bad bytes is not documented."""
    return source.error(f"the Parquet file is damaged or cut short ({str(error)!r:.100})")
