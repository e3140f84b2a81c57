"""One ARFF row, split as Weka does: at commas or white space, with quotes and escapes."""

import re

from cflda.formats import limits
from cflda.formats.documents import RowError
from cflda.formats.notes import shown

QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_VALUE = rf"""{QUOTED}|[^\s,'"{{}}]++"""
_DENSE = re.compile(rf"\s*+({_VALUE})?(?:\s*+(,)|\s++|$)")
_SPARSE = re.compile(rf"\s*+(\d{{1,18}})\s++({_VALUE})(?:\s*+,|\s++|$)", re.ASCII)
_PLAIN = re.compile(r"""[^\s'"{}?]*+""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"} | {s: s for s in "\\'\"%"}


def parse_row(line: str) -> list[str | None] | dict[int, str | None]:
    """A list for a dense row, and a dict for a sparse one. A missing value is None."""
    if line.count(",") >= limits.MAX_COLUMNS:
        raise RowError(f"the row has more than the limit of {limits.MAX_COLUMNS:,} values")
    if _PLAIN.fullmatch(line):
        return [value or None for value in line.split(",")]
    if re.search(r"[,\s]\s*\{[\d.]+\}$", line[-40:]):
        raise RowError("the row has an instance weight, which no model here takes")
    return _sparse(line) if line[0] == "{" else _dense(line)


def unquote(value: str) -> str:
    r"""An escape that stands for nothing keeps its backslash, as in 'C:\data'."""
    return _ESCAPE.sub(_unescape, value[1:-1])


def _dense(line: str) -> list[str | None]:
    values: list[str | None] = []
    at = 0
    while found := len(values) <= limits.MAX_COLUMNS and _DENSE.match(line, at):
        values.append(_value(found[1]))
        if (at := found.end()) == len(line) and not found[2]:
            return values
    raise RowError(f"{shown(line)} is not a valid list of ARFF values")


def _sparse(line: str) -> dict[int, str | None]:
    if line[-1] != "}":
        raise RowError("the sparse row has no closing }")
    values: dict[int, str | None] = {}
    inside, at = line[1:-1].strip(), 0
    while at < len(inside):
        if len(values) > limits.MAX_COLUMNS or not (found := _SPARSE.match(inside, at)):
            raise RowError(f"{shown(line)} is not a valid list of ARFF values")
        if (index := int(found[1])) in values:
            raise RowError("the row gives an attribute twice")
        values[index], at = _value(found[2]), found.end()
    return values


def _value(written: str | None) -> str | None:
    if written is None or written == "?":
        return None
    return unquote(written) if written[0] in "'\"" else written


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPED.get(code, escape[0])
