"""Nested data: the dotted paths within a value, and what each leads to."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

_MOST_DEPTH = 8


def dig(value: Any, path: str) -> Any:
    """What a path leads to, or None. In a list it goes on in each item. A key may hold dots."""
    if not path:
        return value
    if isinstance(value, list):
        found = [own for item in value if (own := dig(item, path)) is not None]
        return [v for own in found for v in (own if isinstance(own, list) else [own])]
    keys = accumulate(path.split("."), "{}.{}".format) if isinstance(value, dict) else ()
    key = max((key for key in keys if key in value), key=len, default=None)
    return None if key is None else dig(value[key], path[len(key) + 1 :])


def paths(value: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    """Each key within a value, as a path, with its own value. A list's first items stand for it."""
    for item in value[:20] if isinstance(value, list) else [value]:
        for key in item if isinstance(item, dict) and above.count(".") < _MOST_DEPTH else ():
            yield f"{above}{key}", item[key]
            yield from paths(item[key], f"{above}{key}.")
