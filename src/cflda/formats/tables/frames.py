"""Data frames of pandas, polars and pyarrow, and dicts of columns."""

import re
import shlex
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from cflda.errors import DataError
from cflda.formats.source import Named
from cflda.formats.tables.label_cells import plain_list
from cflda.formats.tables.table import Record, Table

_FLAGS = re.compile(r"(?:--(?:text|label|id)-column (?:'[^']*'|[\w.-]+) ?)+")
_SWITCHES = {"--no-long-form": "long_form=False", "--long-form": "long_form=True"}


class FrameSource(Named):
    """Speaks of rows and keywords, where a file's messages have lines and flags."""

    is_frame = True

    def error(self, cause: str, line: int | None = None) -> DataError:
        advice = _FLAGS.sub(_as_keyword, cause)
        if "text_columns=" in advice:
            advice += " to load_corpus or DataFile, or else pass only that column"
        advice = re.sub(r"--date-format(?: (\w+-first))?", _as_date_format, advice)
        for flag, keyword in _SWITCHES.items():
            advice = advice.replace(flag, keyword)
        return DataError(self.name, advice, line)


class FrameTable(Table):
    """A frame is in memory already, so all of it is the sample."""

    sample_rows = sample_characters = np.inf


def frame_columns(data: Any) -> dict[str, list[Any]] | None:
    """A frame's columns as lists of Python's own values, or None if this is no frame."""
    if isinstance(data, Mapping):
        is_column = (isinstance(c, Collection) and not isinstance(c, str) for c in data.values())
        is_named = all(isinstance(name, str) for name in data)
        if not (data and is_named and all(is_column) and len(set(map(len, data.values()))) == 1):
            return None
        columns = {name: plain_list(column) for name, column in data.items()}
    elif hasattr(data, "collect_schema") or hasattr(data, "columns"):
        import narwhals

        try:
            frame = narwhals.from_native(data, pass_through=True)
        except ValueError as error:  # two columns have the same name
            raise DataError("the frame", " ".join(str(error).split())) from None
        if not isinstance(frame, narwhals.DataFrame | narwhals.LazyFrame):
            return None
        columns = frame.lazy().collect().to_dict(as_series=False)
    else:
        return None
    return {str(name): [_plain(value) for value in column] for name, column in columns.items()}


def frame_table(columns: dict[str, list[Any]]) -> Table:
    rows = enumerate(zip(*columns.values(), strict=True), 1)
    records = (Record(number, 0, values) for number, values in rows)
    return FrameTable(FrameSource("the frame"), "frame", None, list(columns), records)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple | set | frozenset) else value


def _as_date_format(flag: re.Match[str]) -> str:
    return f"date_format={flag[1]!r}" if flag[1] else "date_format"


def _as_keyword(flags: re.Match[str]) -> str:
    flag, *rest = shlex.split(flags[0])
    is_id, end = flag == "--id-column", " " * flags[0].endswith(" ")
    keyword = flag[2:].replace("-", "_") + ("" if is_id else "s")
    return f"{keyword}={rest[0] if len(rest) == 1 else rest[::2]!r}{end}"
