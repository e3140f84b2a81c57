"""What tables and JSON Lines share: rows of named values become documents."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cflda.formats.documents import Document, Documents, RowError, whole_text
from cflda.formats.options import Request
from cflda.formats.source import Source, shown
from cflda.formats.tables.columns import Columns
from cflda.formats.tables.label_cells import LabelCells, read_mark

_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 4_000_000


class Record(NamedTuple):
    line: int
    size: int  # in characters
    values: Any  # indexed by column


def take_sample(records: Iterator[Record]) -> list[Record]:
    """Take the first rows, from which columns and separators are guessed."""
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += record.size
        if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
            break
    return sample


def text_documents(
    source: Source,
    format: str,
    columns: Columns,
    label_sample: Sequence[Any],
    records: Iterator[Record],
    request: Request,
) -> Documents:
    cells = LabelCells(request, label_sample, source.notices)

    def rows() -> Iterator[Document]:
        for number, (line, _, values) in enumerate(records, 1):
            try:
                labels = None
                if columns.names is not None:
                    labels = cells.read(values[columns.names])
                elif columns.marks:
                    labels = _marked(values, columns.marks)
                name = number if columns.id is None else _id(values[columns.id], number)
                text = "\n".join([_text(values[column]) for column in columns.texts])
            except RowError as fault:
                raise source.error(str(fault), line) from None
            yield Document(name, line, labels, text)

    has_labels = columns.names is not None or bool(columns.marks)
    return Documents(source, format, "text", has_labels, rows(), [], list(columns.marks.values()))


def _marked(values: Any, marks: dict[int, str]) -> tuple[str, ...]:
    labels = []
    for column, name in marks.items():
        if values[column] == "0":
            continue
        mark = read_mark(values[column])
        if mark is None:
            raise RowError(
                f"{shown(name)} is {shown(values[column])}, not 0 or 1; "
                "if it isn't a label, name those that are with --label-column"
            )
        if mark:
            labels.append(name)
    return tuple(labels)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return whole_text(value)
    if value is None or value != value:  # pandas writes NaN for an empty cell
        return ""
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return whole_text("\n".join(value))
    if isinstance(value, list | dict):
        raise RowError("the text must be a string, or a list of strings")
    return str(value)


def _id(value: Any, number: int) -> str | int:
    if isinstance(value, list | dict):
        raise RowError("the id must be a string or a number; choose another with --id-column")
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return _text(value).strip() or number
