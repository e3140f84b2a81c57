"""What the values of a column look like."""

import re
from functools import cached_property
from typing import Any

from cflda.formats.documents import TRUTH, is_missing
from cflda.formats.notes import shown

_MARKS = TRUTH | {"": False, "x": True, "✓": True, "✔": True}
_SHARE = re.compile(r"(-?\d{0,20}[.,]?\d{1,30}(?:[eE][-+]\d{1,3})?)\s?(%?)", re.ASCII)
_NO_NAMES = ("na", "n/a", "nan", "null", "none", "other", "unknown", "-")
PROSE_WORDS = 3


def read_mark(value: Any) -> bool | None:
    """Read a cell of a 0/1 column. None means that it is neither."""
    if isinstance(value, str):
        value = value.strip().lower()
        if value in _MARKS:
            return _MARKS[value]
        try:
            value = float(value.replace(",", ".") if value[1:] in (",0", ",00") else value)
        except ValueError:
            return None
    if is_missing(value):
        return False
    return bool(value) if isinstance(value, int | float) and value in (0, 1) else None


def read_share(value: Any) -> float | None:
    """Read a mark, or a number such as 0.8, 0,8 or 80%. None means that it is none of these."""
    if (mark := read_mark(value)) is not None:
        return float(mark)
    number = _SHARE.fullmatch(str(value).strip())
    return number and float(number[1].replace(",", ".")) / (100 if number[2] else 1)


def is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else is_missing(value)


def count_words(text: str) -> float:
    """Roughly, and no more than a sentence has. Two Chinese characters make a word."""
    start = text[:200]
    return len(start.split()) + (0 if start.isascii() else sum(c > "⺀" for c in start) / 2)


class Look:
    """The sample of one column."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values

    @cached_property
    def filled(self) -> list[Any]:
        return [value for value in self.values if not is_blank(value)]

    @cached_property
    def strings(self) -> list[str]:
        return [value for value in self.filled if isinstance(value, str)]

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.strings))

    @cached_property
    def mean_words(self) -> float:
        return sum(map(count_words, self.strings)) / max(len(self.strings), 1)

    @property
    def is_prose(self) -> bool:
        return self.mean_words >= PROSE_WORDS

    @cached_property
    def is_marks(self) -> bool:
        """Mostly 0 and 1 is enough: a stray value is then an error, and not a lost label."""
        is_mostly = 2 * sum(read_mark(v) is not None for v in self.filled) > len(self.filled)
        return is_mostly or {-1} < self.shares <= {-1, 0, 1}

    @cached_property
    def shares(self) -> set[float]:
        """Its values, if all are numbers."""
        is_numbers = all(read_share(value) is not None for value in self.filled)
        return {read_share(value) or 0 for value in self.filled if is_numbers}

    @property
    def is_shares(self) -> bool:
        return bool(self.shares - {0, 1}) and all(0 <= n <= 1 or n == -1 for n in self.shares)

    @property
    def is_keywords(self) -> bool:
        """Whether these are lists of terms or repeated phrases, which no id is."""
        listing = sum("; " in value for value in self.strings)
        phrases = [value for value in self.strings if " " in value and not value[-1].isdigit()]
        return 2 * max(listing, len(phrases) - len(set(phrases))) > len(self.strings)

    @cached_property
    def repeats_names(self) -> bool:
        """Whether its cells, or their parts, recur as labels do."""
        cells = (own if isinstance(own, list) else _parts(str(own)) for own in self.filled)
        parts = [str(part).strip() for cell in cells for part in cell]
        return len(set(parts)) < 0.9 * len(parts)

    @cached_property
    def names(self) -> set[str]:
        """The labels that it would hold. Numbers are left out, as any two columns share some."""
        return {name for value in self.filled for name in possible_names(value)}

    def example(self) -> str:
        """Two of its values, for a message."""
        distinct = list(dict.fromkeys(shown(value, 24) for value in self.filled[:50]))
        return ", ".join(distinct[:2]) or "empty"


def possible_names(value: Any) -> set[str]:
    parts = value if isinstance(value, list) else _parts(str(value or ""))
    names = (part.strip(" '\"").casefold() for part in parts if isinstance(part, str))
    return {name for name in names if read_share(name) is None and name not in _NO_NAMES}


def _parts(cell: str) -> list[str]:
    return re.split(r"[|;,#]|>\s*<", cell[:1000].strip("<>[]"))
