"""The tables and figures that findings hold. Their captions are in the templates, by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from cflda.study.report.csv_files import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

Findings = dict[str, Any]


class Strong(NamedTuple):
    """A table entry in bold. Its mark, a symbol before it, is left out of print."""

    text: str
    mark: str = ""


Entry = str | Strong


@dataclass(frozen=True)
class Table:
    """Plain text, which each format escapes for itself.

    A named table in the report is also written as LaTeX, and its `records` as CSV.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    text_columns: int = 1  # these come first and are set left; the others hold numbers
    name: str = ""
    records: Sequence[Record] = ()
    caption: str = ""  # its key, if that isn't the name
    about: str = ""  # what a shared caption names: a measure, a data set or a claim


@dataclass(frozen=True)
class Figure:
    name: str
    draw: Callable[[], "Drawing"]
    caption: str = ""  # its key, if that isn't the name


def strong_if(condition: bool, text: str) -> Entry:
    return Strong(text) if condition else text
