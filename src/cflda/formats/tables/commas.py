"""Commas that belong to a label, in a file whose labels are also separated by commas."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

_PART = re.compile(r"(?:\([^()]*+\)|\[[^\[\]]*+\]|[^,])++")
# A form has few options. Among more names than this, two may keep together by chance.
_MOST_PARTS = 200
_MOST_PARTS_OF_A_LABEL = 20


class CommaSplitter:
    """Keeps whole what is in brackets, a known label, and parts that never occur apart."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._knows_commas = any("," in name for name in known)
        self._parts, self._pairs = Counter[str](), Counter[tuple[str, str]]()

    def count(self, cell: str) -> None:
        """Learn from a cell which parts stand together."""
        if len(self._parts) <= _MOST_PARTS:
            parts = self._outside_brackets(cell)
            self._parts.update(map(str.strip, parts))
            # Within a name, a space follows a comma.
            self._pairs.update((a.strip(), b.strip()) for a, b in pairwise(parts) if b[0] == " ")

    def split(self, cell: str) -> list[str]:
        parts, labels, start = self._outside_brackets(cell), [], 0
        while start < len(parts):
            end = self._end_of_known(parts, start) or self._end_of_inseparable(parts, start)
            labels.append(",".join(parts[start:end]))
            start = end
        return labels

    def _outside_brackets(self, cell: str) -> list[str]:
        parts: list[str] = []
        for part in _PART.findall(cell):
            pieces = part.split(",")
            are_known = all(piece.strip() in self._known for piece in pieces)
            parts += pieces if are_known else [part]
        return parts

    def _end_of_known(self, parts: list[str], start: int) -> int | None:
        longest = _MOST_PARTS_OF_A_LABEL if self._knows_commas else 1
        for end in range(min(start + longest, len(parts)), start, -1):
            if ",".join(parts[start:end]).strip() in self._known:
                return end
        return None

    def _end_of_inseparable(self, parts: list[str], start: int) -> int:
        end = start + 1
        while end < len(parts) and self._never_apart(parts[end - 1].strip(), parts[end].strip()):
            end += 1
        return end

    def _never_apart(self, first: str, second: str) -> bool:
        """Two rare labels may meet once, so then the capitals must be those of one name."""
        together = self._pairs[first, second]
        is_always = 0 < together == self._parts[first] == self._parts[second]
        if not is_always or len(self._parts) > _MOST_PARTS or second in self._known:
            return False
        return together > 1 or (second[:1].islower() and self._starts_with_capitals())

    def _starts_with_capitals(self) -> bool:
        """Whether each part that ever starts a label does so with a capital."""
        following = Counter[str]()
        for (_, second), count in self._pairs.items():
            following[second] += count
        return all(part[:1].isupper() for part in self._parts - following)
