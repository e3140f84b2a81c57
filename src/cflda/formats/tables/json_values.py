"""The values of a JSON file, one at a time, each with the line on which it starts."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import ijson

from cflda.formats import limits
from cflda.formats.documents import RowError, whole_text
from cflda.formats.lines import Lines
from cflda.formats.notes import shown
from cflda.formats.tables.table import Record, bad_record

_BLOCK = 2**16
_BEYOND_LIMITS = "the JSON is nested too deeply, or has too long a number"
# Python writes or reads these. ijson refuses them, misreads half of a surrogate pair, and fails in
# its C code on a number that is too long for an int.
_LONG_NUMBER = r"(?<!\d)\d{4000}"
_LOOSE = re.compile(rf"NaN|Infinity|\\u[dD][89a-fA-F]|[\x00-\x1f]|{_LONG_NUMBER}")
_TOKEN = re.compile(rf'"(?:[^"\\]++|\\.)*+"?|NaN|Infinity|{_LONG_NUMBER}')
_CONSTANTS = {"NaN": "null", "Infinity": "1e999"}


def json_values(lines: Lines) -> Iterator[Record]:
    """The items of an array, or a series of values: one a line, or indented."""
    first = next(filter(None, map(str.strip, lines.peek(100))), "")
    if first.startswith("[") or (first.startswith("{") and first.endswith(("{", "[", ","))):
        return _streamed(lines, in_array=first.startswith("["))
    return _one_a_line(lines)


def _one_a_line(lines: Lines) -> Iterator[Record]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    for line in filter(str.strip, lines):
        try:
            yield Record(lines.number, len(line), decoder.decode(line))
        except (RowError, ValueError, RecursionError) as fault:
            lines.source.reject(_cause(fault), lines.number)
            yield bad_record(lines.number)


def _streamed(lines: Lines, in_array: bool) -> Iterator[Record]:
    """Holds little more than one value at a time."""
    events = _events(lines, in_array)
    if in_array:
        next(events)
    for event, value in events:
        if event == "end_array":
            break
        line = lines.number
        with lines.source.at(line):
            value, size = _built(event, value, events, 0)
        yield Record(line, size, value)
    if next(events, None):
        raise lines.error("more follows the array's closing ]")


def _built(event: str, value: Any, events: Iterator[Any], depth: int) -> tuple[Any, int]:
    """The value that starts with this event, and about how many characters it takes."""
    if event not in ("start_map", "start_array"):
        size = len(value) if isinstance(value, str) else 0
        return float(value) if isinstance(value, Decimal) else value, size + 2
    if depth >= limits.MAX_NESTING:
        raise RowError(_BEYOND_LIMITS)
    parts, size = [], 2
    while not (inner := next(events))[0].startswith("end_"):
        part, part_size = _built(inner[0], inner[1], events, depth + 1)
        parts.append(part)
        if (size := size + part_size) > (most := limits.MAX_LINE):
            raise RowError(f"the object is longer than the limit of {most:,} characters")
    if event == "start_array":
        return parts, size
    return _without_repeats(list(zip(parts[::2], parts[1::2], strict=True))), size


def _events(lines: Lines, in_array: bool) -> Iterator[tuple[str, Any]]:
    """ijson's events. It is fed a line at a time, so `lines.number` is the line of each."""
    found = ijson.sendable_list()
    parser = ijson.basic_parse_coro(found, multiple_values=True)
    depth, comma = 0, ""
    try:
        for line in filter(None, map(str.strip, lines)):
            # A comma after the last item, or between objects with no array, is passed over.
            if depth == 0 or (depth == 1 and in_array and line.startswith("]")):
                comma = ""
            data = f"{comma}{_strict(line.removesuffix(','))}\n".encode()
            comma = "," if line.endswith(",") else ""
            for start in range(0, len(data), _BLOCK):
                parser.send(data[start : start + _BLOCK])
                for event, value in found:
                    depth += event.startswith("start_") - event.startswith("end_")
                    yield event, value
                found.clear()
    except (ijson.JSONError, json.JSONDecodeError) as fault:
        cause = str(fault).partition("\n")[0].split(" error: ")[-1].rstrip(".")
        raise lines.error(f"the JSON is not valid: {cause:.100}") from None
    except (RowError, ArithmeticError) as fault:
        raise lines.error(_cause(fault)) from None
    finally:
        with suppress(ijson.JSONError):  # the depth tells what is left open
            parser.close()
    if depth:
        raise lines.error(
            "the array has no closing ]" if in_array else "an object has no closing }"
        )


def _strict(line: str) -> str:
    """The line as standard JSON."""

    def rewritten(token: re.Match[str]) -> str:
        if token[0].isdigit():
            raise RowError(_BEYOND_LIMITS)
        if token[0] in _CONSTANTS:
            return _CONSTANTS[token[0]]
        return json.dumps(whole_text(json.loads(token[0], strict=False)))

    return _TOKEN.sub(rewritten, line) if _LOOSE.search(line) else line


def _cause(fault: Exception) -> str:
    if isinstance(fault, json.JSONDecodeError):
        what = fault.msg.removesuffix(" at").replace("Expecting", "expected")
        return f"the JSON is not valid at character {fault.colno:,}: {what[0].lower()}{what[1:]}"
    return str(fault) if isinstance(fault, RowError) else _BEYOND_LIMITS


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RowError(f"the key {shown(repeated)} is given twice")
    return values
