"""JSON Lines: one object a line. An array of objects, or indented objects, read too."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from cflda.formats.documents import RowError
from cflda.formats.lines import Lines
from cflda.formats.notes import one_of, shown
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import Look
from cflda.formats.tables.json_values import json_values
from cflda.formats.tables.names import TEXT_NAMES, header_evidence, header_key, suggests_labels
from cflda.formats.tables.nested import dig, paths
from cflda.formats.tables.table import KeyedTable, Record, bad_record


def read_jsonl(lines: Lines, request: Request) -> tuple[KeyedTable, Request]:
    """Records that are lists have a header only if their first surely is one."""
    source, path, values = lines.source, request.options.records, json_values(lines)
    start = list(islice((own for own in values if own.is_good), 1 if lines.live else 2))
    if path is None and len(start) == 1 and (rows := _unfolded(start[0].values)):
        start = [start[0]._replace(size=start[0].size // len(rows), values=row) for row in rows]
    elif path is None and start and (path := _find_records(start, request, source)):
        source.tell(f"The documents are the list under {shown(path)}.")
    records = _within(chain(start, values), path, source) if path else chain(start, values)
    start = list(islice(records, 1))
    names = [str(cell) for row in start if isinstance(row.values, list) for cell in row.values]
    if request.options.header and header_evidence(names, request.options)[1]:
        start = []
    names = [str(number) for number, _ in enumerate(names, 1)] if start else names
    table = KeyedTable(source, "jsonl", _objects(chain(start, records), names, source))
    return table, request.with_options(header=not (names and start))


def _unfolded(top: Any) -> list[dict[str, Any]]:
    """The rows of an object of columns, as pandas and datasets write it, or of records by id."""
    cells: Any = list(top.values()) if isinstance(top, dict) and len(top) > 1 else [None]
    if all(isinstance(own, dict) and TEXT_NAMES & {*map(header_key, own)} for own in cells):
        return [{"id": key} | own for key, own in top.items()]
    columns = [[*own.values()] if isinstance(own, dict) else own for own in cells]
    is_even = all(isinstance(own, list) and len(own) == len(columns[0]) > 2 for own in columns)
    rows = zip(*columns, strict=True) if is_even and TEXT_NAMES & {*map(header_key, top)} else ()
    return [dict(zip(top, row, strict=True)) for row in rows]


def _find_records(start: list[Record], request: Request, source: Named) -> str | None:
    """The path to the one list of documents, unless the first object is itself a document."""
    top = start[0].values if isinstance(start[0].values, dict) else {}
    own = {path: value for path, value in paths(top) if dig(top, path) is value}  # in no list
    is_document = any(key in TEXT_NAMES or suggests_labels(key) for key in map(header_key, top))
    is_document |= _has_prose([value for value in own.values() if isinstance(value, str)])
    lists = [p for p, v in own.items() if isinstance(v, list) and v and type(v[0]) in (dict, list)]
    named = [n for n in request.options.text_columns if not any(dig(own[p], n) for p in lists)]
    if not own.keys().isdisjoint(("text", "data.text", *named)) or (is_document and start[1:]):
        return None
    found = [path for path in lists if _has_prose(own[path][:20]) or dig(own[path], "text")]
    if is_document or start[1:]:
        found = [path for path in found if not suggests_labels(header_key(path))]
        found = [p for p in found if not is_document or own[p][1:] or dig(own[p], "text")]
    elif not found:
        found = lists
    if len(found) > 1:
        cause = f"several lists could hold the documents; give {one_of('--records', found)}"
        raise source.error(cause, start[0].line)
    return found[0] if found else None


def _has_prose(values: list[Any]) -> bool:
    inner = [*values, *chain(*(own for own in values if isinstance(own, list)))]
    return any(Look([own]).is_prose for own in (*inner, *(v for _, v in paths(values))))


def _within(objects: Iterator[Record], path: str, source: Named) -> Iterator[Record]:
    for line, size, values, _ in (own for own in objects if own.is_good):
        if not isinstance(found := dig(values, path), list):
            raise source.error(f"there is no list under {shown(path)}", line)
        yield from (Record(line, size // len(found), record) for record in found)


def _objects(records: Iterator[Record], names: list[str], source: Named) -> Iterator[Record]:
    like = "a list like the first" if names else 'an object, such as {"text": "..."}'
    for record in records:
        row = record.values
        if names and isinstance(row, list) and len(row) <= len(names):
            record = record._replace(values=dict(zip(names, row, strict=False)))
        elif record.is_good and (names or not isinstance(row, dict)):
            with source.at(record.line, is_row=True):
                raise RowError(f"each document must be {like}")
            record = bad_record(record.line)
        yield record
