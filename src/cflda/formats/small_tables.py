"""The small files that go with the data: new names, names for numbers, and descriptions."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import Any

from cflda.formats import limits
from cflda.formats.lines import Lines
from cflda.formats.options import ReadOptions
from cflda.formats.source import Source
from cflda.formats.tables import workbook
from cflda.formats.tables.delimited import Splitter, excel_hint
from cflda.formats.tables.table import Record

Rows = list[tuple[int, list[str]]]  # each with its line
_MOST_LINES = 10 * limits.MAX_LABELS


class SmallFile(Source):
    """A file that is read whole, as `lines` of text, as `rows` of cells, or as JSON."""

    @property
    def is_workbook(self) -> bool:
        return self.head.startswith(workbook.MAGIC)

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Those that aren't blank, each with its number. A workbook has none."""
        found = [] if self.is_workbook else self._text.peek(_MOST_LINES, limits.MAX_LINE)
        if len(found) == _MOST_LINES or sum(map(len, found)) >= limits.MAX_LINE:
            raise self.error("the file is longer than the limit for a list of labels")
        return [(number, line) for number, line in enumerate(found, 1) if line.strip()]

    def rows(self, signs: str = "\t;,|") -> Rows:
        """Every filled row, with any title and header. The delimiter is the sign in most lines."""
        if self.is_workbook:
            table = workbook.read_workbook(self, ReadOptions(header=False))
            return _filled(islice(table.records(range(len(table.names))), _MOST_LINES))
        start = [re.sub(r'"[^"]*"', "", line) for line in self._text.peek(1000)]
        delimiter = max(signs, key=lambda sign: sum(sign in line for line in start))
        if hint := excel_hint("".join(self._text.peek(1))):
            delimiter = hint
            next(iter(self._text))
        return _filled(Splitter(self._text, delimiter, '"').records())

    def json(self, **options: Any) -> Any:
        try:
            return json.loads("\n".join(self._text.peek(_MOST_LINES, limits.MAX_LINE)), **options)
        except (json.JSONDecodeError, RecursionError) as error:
            raise self.error(f"the file can't be parsed ({error})") from None

    @cached_property
    def _text(self) -> Lines:
        return Lines(self)


def _filled(records: Iterable[Record]) -> Rows:
    rows = [(record.line, [cell.strip() for cell in record.values]) for record in records]
    return [(line, cells) for line, cells in rows if any(cells)]
