"""The blocks that the report is made of. A plain string is a paragraph of Markdown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cflda.study.report.csv_files import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing


class Strong(NamedTuple):
    """A table entry in bold. Its mark, a symbol before it, is left out of LaTeX."""

    text: str
    mark: str = ""


Entry = str | Strong


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Table:
    """Plain text, which each format escapes for itself.

    A table with a name is also written as LaTeX, and its `records` as CSV.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    text_columns: int = 1  # these come first and are set left; the others hold numbers
    name: str = ""
    caption: str = ""
    records: Sequence[Record] = ()


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    draw: Callable[[], "Drawing"]


@dataclass(frozen=True)
class Folded:
    """Blocks that a reader opens to see."""

    summary: str
    blocks: Sequence["Block"]


Block = str | Heading | Table | Figure | Folded


def strong_if(condition: bool, text: str) -> Entry:
    return Strong(text) if condition else text


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Folded):
            yield from unfolded(block.blocks)
        else:
            yield block
