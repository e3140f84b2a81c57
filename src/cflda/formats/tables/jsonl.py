"""JSON Lines: one object a line. An array of objects, or indented objects, read too."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from cflda.formats.documents import RowError
from cflda.formats.lines import Lines
from cflda.formats.notes import one_of, shown
from cflda.formats.options import Request
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import Look
from cflda.formats.tables.names import TEXT_NAMES, header_evidence, header_key, suggests_labels
from cflda.formats.tables.nested import dig, paths
from cflda.formats.tables.table import KeyedTable, Record, bad_record

_SIGN = re.compile(r"[^\s,]")
_BLOCK = 2**16


def read_jsonl(lines: Lines, request: Request) -> tuple[KeyedTable, Request]:
    """Records that are lists have a header only if their first surely is one."""
    source, path, values = lines.source, request.options.records, _values(lines)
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


def _values(lines: Lines) -> Iterator[Record]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    first = next(filter(None, map(str.strip, lines.peek(100))), "")
    if first.startswith("[") or (first.startswith("{") and first.endswith(("{", "[", ","))):
        yield from _Spread(lines, decoder).objects(first.startswith("["))
        return
    for line in filter(str.strip, lines):
        try:
            yield Record(lines.number, len(line), decoder.decode(line))
        except (RowError, ValueError, RecursionError) as fault:
            lines.source.reject(_cause(fault), lines.number)
            yield bad_record(lines.number)


class _Spread:
    """Reads objects that don't keep to a line each, holding little more than one at a time."""

    def __init__(self, lines: Lines, decoder: json.JSONDecoder) -> None:
        self.lines, self.decoder, self.unread = lines, decoder, iter(lines)
        self.text, self.place, self.line = "", 0, 1

    def objects(self, in_array: bool) -> Iterator[Record]:
        if in_array:
            self._next_sign()
            self._advance(self.place + 1)
        while (sign := self._next_sign()) and not (in_array and sign == "]"):
            yield (record := self._object())
            self._advance(self.place + record.size)
        if in_array and not sign:
            raise self.lines.error("the array has no closing ]")
        self._advance(self.place + len(sign))
        if self._next_sign():
            raise self.lines.source.error("more follows the array's closing ]", self.line)

    def _object(self) -> Record:
        while True:
            try:
                values, end = self.decoder.raw_decode(self.text, self.place)
                return Record(self.line, end - self.place, values)
            except json.JSONDecodeError as fault:
                self.lines.source.check_size(len(self.text) - self.place, self.line, "object")
                if not self._read_more():
                    line = self.line + fault.doc.count("\n", self.place, fault.pos)
                    raise self.lines.source.error(_cause(fault), line) from None
            except (RowError, ValueError, RecursionError) as fault:
                raise self.lines.source.error(_cause(fault), self.line) from None

    def _next_sign(self) -> str:
        """Move to the next character that means something and return it, or "" at the end."""
        while not (sign := _SIGN.search(self.text, self.place)):
            self._advance(len(self.text))
            if not self._read_more():
                return ""
        self._advance(sign.start())
        return sign[0]

    def _advance(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def _read_more(self) -> bool:
        """At least double what is held, so that a long object is parsed only a few times."""
        parts, size = [self.text[self.place :]], 0
        for line in self.unread:
            parts.append(line + "\n")
            size += len(line) + 1
            if size > max(_BLOCK, len(parts[0])):
                break
        if size:
            self.text, self.place = "".join(parts), 0
        return size > 0


def _cause(fault: Exception) -> str:
    if isinstance(fault, json.JSONDecodeError):
        what = fault.msg.removesuffix(" at").replace("Expecting", "expected")
        return f"the JSON is not valid at character {fault.colno:,}: {what[0].lower()}{what[1:]}"
    other = "the JSON is nested too deeply, or has too long a number"
    return str(fault) if isinstance(fault, RowError) else other


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RowError(f"the key {shown(repeated)} is given twice")
    return values
