"""A table's column of parents."""

import re
from collections.abc import Collection

PARENT_HEADINGS = ("parent", "parents", "broader")
_BETWEEN = re.compile(r"\s*[;|\n]\s*|(?<=>)\s+(?=<)")


def parents_in(cell: str, labels: Collection[str]) -> list[str]:
    """A cell that isn't one of the table's labels may have several, between ; or |."""
    cell = cell.strip()
    return [cell] if cell in labels else list(filter(None, _BETWEEN.split(cell)))
