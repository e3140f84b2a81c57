"""Reading to the end of a stream before any of it is used, without holding it in memory."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import TypeVar

from cflda.formats.source import Named

Item = TypeVar("Item")


def read_ahead(items: Iterable[Item], source: Named, is_small: bool) -> Iterator[Item]:
    """Yield the first item only once the last is read. They wait in a private, nameless file."""
    if is_small:
        yield from list(items)
        return
    try:
        with TemporaryFile() as file:
            count = 0
            for item in items:
                pickle.dump(item, file)
                count += 1
            file.seek(0)
            for _ in range(count):
                yield pickle.load(file)
    except OSError as error:
        raise source.error(no_room(error)) from None


def no_room(error: Exception) -> str:
    return f"its rows can't be kept in a temporary file ({error}); set TMPDIR to a folder with room"
