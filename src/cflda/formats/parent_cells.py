"""A table's column of parents."""

import re
from collections.abc import Collection

PARENT_HEADINGS = ("parent", "parents", "broader")
_BETWEEN = re.compile(r"\s*[;|\n]\s*|(?<=>)\s+(?=<)")
_LIST = re.compile(r"""\[\s*(["'].*["'])?\s*\]""", re.DOTALL)  # as JSON or Python prints it
_QUOTED = re.compile(r"""(["'])(.*?)\1""")
_FOR_A_ROOT = ("-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "\\n")


def parents_in(cell: str, labels: Collection[str]) -> list[str]:
    """A cell that isn't one of the table's labels may have several, or a sign for none."""
    if (cell := cell.strip()) in labels:
        return [cell]
    if cell.lower() in _FOR_A_ROOT:
        return []
    if _LIST.fullmatch(cell):
        return [name for _, name in _QUOTED.findall(cell)]
    between_commas = [part.strip() for part in cell.split(",")]
    if all(part in labels for part in between_commas):
        return between_commas
    return list(filter(None, _BETWEEN.split(cell)))
