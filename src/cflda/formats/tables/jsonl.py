"""JSON Lines: one object a line. An array of objects, or indented objects, read too."""

import json
import re
from collections.abc import Iterator
from typing import Any

from cflda.formats import limits
from cflda.formats.documents import RowError
from cflda.formats.lines import Lines
from cflda.formats.notes import shown
from cflda.formats.tables.table import KeyedTable, Record

_BETWEEN_OBJECTS = re.compile(r"[\s,]*+")
_BLOCK = 2**16


def read_jsonl(lines: Lines) -> KeyedTable:
    return KeyedTable(lines.source, "jsonl", _objects(lines))


def _objects(lines: Lines) -> Iterator[Record]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    first = next(filter(None, map(str.strip, lines.peek(100))), "")
    if first == "{" or first.startswith("["):
        yield from _Spread(lines, decoder).objects(first != "{")
        return
    for line in lines:
        if line and not line.isspace():
            try:
                yield Record(lines.number, len(line), _as_object(decoder.decode(line)))
            except (RowError, ValueError, RecursionError) as fault:
                raise lines.error(_cause(fault)) from None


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
            yield self._object()
        if in_array and not sign:
            raise self.lines.error("the array has no closing ]")
        self._advance(self.place + len(sign))
        if self._next_sign():
            raise self.lines.source.error("more follows the array's closing ]", self.line)

    def _object(self) -> Record:
        while True:
            try:
                values, end = self.decoder.raw_decode(self.text, self.place)
                record = Record(self.line, end - self.place, _as_object(values))
            except json.JSONDecodeError as fault:
                if len(self.text) - self.place > limits.MAX_LINE or not self._read_more():
                    line = self.line + fault.doc.count("\n", self.place, fault.pos)
                    raise self.lines.source.error(_cause(fault), line) from None
            except (RowError, ValueError, RecursionError) as fault:
                raise self.lines.source.error(_cause(fault), self.line) from None
            else:
                self._advance(end)
                return record

    def _next_sign(self) -> str:
        """Move to the next character that means something and return it, or "" at the end."""
        while True:
            gap = _BETWEEN_OBJECTS.match(self.text, self.place)
            self._advance(gap.end() if gap else self.place)
            if self.place < len(self.text) or not self._read_more():
                return self.text[self.place : self.place + 1]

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


def _as_object(values: Any) -> dict[str, Any]:
    if not isinstance(values, dict):
        raise RowError('each document must be an object, such as {"text": "..."}')
    return values


def _cause(fault: Exception) -> str:
    if isinstance(fault, json.JSONDecodeError):
        what = fault.msg.removesuffix(" at").replace("Expecting", "expected")
        return f"the JSON is not valid at character {fault.colno:,}: {what[0].lower()}{what[1:]}"
    if isinstance(fault, RowError):
        return str(fault)
    return "the JSON is nested too deeply, or has too long a number"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        repeated = next(
            key for (key, _), kept in zip(pairs, [*values, None], strict=False) if key != kept
        )
        raise RowError(f"the key {shown(repeated)} is given twice")
    return values
