"""JSON Lines: one object a line."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from cflda.corpus.columns import ColumnChooser, Columns, header_key
from cflda.corpus.documents import Documents, RowError
from cflda.corpus.label_cells import read_mark
from cflda.corpus.lines import Lines
from cflda.corpus.options import Request
from cflda.corpus.records import Record, take_sample, text_documents
from cflda.corpus.source import Source, shown

_ONE_A_LINE = "JSON Lines has one object on each line (jq -c writes that)"


def read_jsonl(lines: Lines, request: Request) -> Documents:
    source = lines.source
    objects = _objects(lines)
    sample = take_sample(objects)
    if not sample:
        raise source.error("the file has no documents")
    keys = _Keys(sample)
    by_column: dict[int, list[Any]] = defaultdict(list)
    for record in sample:
        for key, value in record.values.items():
            by_column[keys.columns[key]].append(value)
    columns = ColumnChooser(source, sample[0].line, keys.names, by_column, request).choose()
    labels = [] if columns.names is None else by_column[columns.names]
    records = keys.arrange(source, chain(sample, objects), columns, request)
    return text_documents(source, "jsonl", columns, labels, records, request)


class _Keys:
    """Numbers the sample's keys as columns. "Text" in one object is "text" in another."""

    def __init__(self, sample: list[Record]) -> None:
        self.names: list[str] = []
        self.columns: dict[str, int] = {}
        self._by_spelling: dict[str, int] = {}
        for record in sample:
            used = {self.columns.get(key) for key in record.values}
            for key in record.values:
                if key not in self.columns:
                    column = self._by_spelling.setdefault(header_key(key), len(self.names))
                    if column in used or column == len(self.names):
                        column = len(self.names)
                        self.names.append(key)
                    self.columns[key] = column
                    used.add(column)

    def arrange(
        self, source: Source, records: Iterator[Record], columns: Columns, request: Request
    ) -> Iterator[Record]:
        """Index each object's values by column, and refuse one that lacks what is needed."""
        needs_labels = columns.names is not None and request.labels == "required"
        guessed_marks = bool(columns.marks) and not request.options.label_columns
        for line, size, values in records:
            row: dict[int | None, Any] = defaultdict(type(None))
            for key, value in values.items():
                column = self.columns.get(key)
                if column is None:
                    column = self._by_spelling.get(header_key(key))
                    if column is None and guessed_marks and read_mark(value):
                        cause = f"{shown(key)} looks like a label, but the first objects lack it"
                        raise source.error(f"{cause}; give every object the same keys", line)
                    row.setdefault(column, value)
                else:
                    row[column] = value
            if row.keys().isdisjoint(columns.texts):
                raise source.error(f"the object has no {shown(self.names[columns.texts[0]])}", line)
            if needs_labels and columns.names not in row:
                name = shown(self.names[columns.names or 0])
                raise source.error(f"the object has no {name}; write [] for no labels", line)
            yield Record(line, size, row)


def _objects(lines: Lines) -> Iterator[Record]:
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False).decode
    for line in lines:
        if not line or line.isspace():
            continue
        try:
            if line[0] != "{" and not line.lstrip().startswith("{"):
                raise RowError(f"found {shown(line.strip())}, but {_ONE_A_LINE}")
            yield Record(lines.number, len(line), decode(line))
        except json.JSONDecodeError as error:
            if line.strip() == "{" or error.msg == "Extra data":
                raise lines.error(f"the line is not one whole object; {_ONE_A_LINE}") from None
            cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1:,}"
            raise lines.error(f"the JSON is not valid ({cause})") from None
        except (ValueError, RecursionError):
            raise lines.error("the JSON is nested too deeply, or has too long a number") from None
        except RowError as fault:
            raise lines.error(str(fault)) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        repeated = next(
            key for (key, _), kept in zip(pairs, [*values, None], strict=False) if key != kept
        )
        raise RowError(f"the key {shown(repeated)} is given twice")
    return values
