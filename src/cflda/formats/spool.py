"""Reading to the end of a stream before any of it is used, without holding it in memory."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import Any, TypeVar

from cflda.formats.source import Named

Row = TypeVar("Row", bound=Any)  # a named tuple with a `size`: a record or a document
_BATCH_SIZE = 100_000  # characters
_SIZE_OF_A_ROW = 100  # beside its text


def read_ahead(rows: Iterable[Row], source: Named, is_small: bool) -> Iterator[Row]:
    """Yield the first row only once the last is read. They wait in a private, nameless file."""
    if is_small:
        yield from list(rows)
        return
    try:
        with TemporaryFile() as file:
            batch, size, n_batches = [], 0, 0
            for row in rows:
                batch.append(tuple(row))  # which pickles several times as fast as a named one
                size += row.size + _SIZE_OF_A_ROW
                if size > _BATCH_SIZE:
                    pickle.dump(batch, file)
                    batch, size, n_batches = [], 0, n_batches + 1
            file.seek(0)
            for written in chain((pickle.load(file) for _ in range(n_batches)), [batch]):
                yield from (row._make(fields) for fields in written)
    except OSError as error:
        raise source.error(no_room(error)) from None


def no_room(error: Exception) -> str:
    return f"its rows can't be kept in a temporary file ({error}); set TMPDIR to a folder with room"
