"""The further rows of a header, which survey tools write under the first."""

import re
from collections import Counter
from typing import NamedTuple

from cflda.formats.tables.column_profile import Look, read_mark
from cflda.formats.tables.names import header_key

_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
_QUALTRICS_FIELD = re.compile(
    "(start|end|recorded)_?date|response_?(id|set|type)|ip_?address|duration_.in_seconds."
)
_QUESTION_CODE = re.compile(r"Q\d[\w.#]*", re.IGNORECASE)
# SurveyMonkey writes these under a question that has one column.
_WHOLE_ANSWER = ("open_ended_response", "response")
_NAMELESS = re.compile(r"(Unnamed: \d+)?")


class FullHeader(NamedTuple):
    names: list[str]
    further_rows: int
    ticks: dict[int, set[str]]  # by column, the keys of the ways in which a tick is written


def full_header(names: list[str], below: list[list[str]]) -> FullHeader:
    """Read a header's first row together with those `below` it that belong to it."""
    width = max(map(len, [names, *below[:1]]))
    padded = [[*map(str.strip, row[:width]), *[""] * (width - len(row))] for row in (names, *below)]
    top, *rows = padded
    for count, row in enumerate(rows[:2], 1):
        if any(map(_IMPORT_ID.match, row)):
            return FullHeader(names, count, {})
    if not rows:
        return FullHeader(names, 0, {})
    if _are_questions(top, rows):
        return FullHeader(names, 1, {})
    if _are_choices(top, rows):
        second = enumerate(rows[0])
        boxes = [c for c, cell in second if cell and header_key(cell) not in _WHOLE_ANSWER]
        boxes = [column for column in boxes if rows[0][column] != top[column]]
        merged = [rows[0][c] if c in boxes else name for c, name in enumerate(top)]
        return FullHeader(merged, 1, _ticks(boxes, rows))
    return FullHeader(names, 0, {})


def _ticks(boxes: list[int], rows: list[list[str]]) -> dict[int, set[str]]:
    """A tick is its box's name, or the one value, such as a code, that only its column has."""
    second, *answers = rows
    values = {c: {header_key(row[c]) for row in answers if row[c]} for c in boxes}
    uses = Counter(value for column in values.values() for value in column)
    ticks = {column: {header_key(second[column])} for column in boxes}
    for column, (value, *others) in ((c, found) for c, found in values.items() if found):
        is_free_text = "specify" in second[column].lower()
        if not (others or is_free_text) and uses[value] == 1 and read_mark(value) is None:
            ticks[column].add(value)
    return ticks


def _are_questions(top: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row spells out Qualtrics' fields, or asks what the others answer."""
    n_fields = 0
    for name, (first, *rest) in zip(top, zip(*rows, strict=True), strict=True):
        if not first or first in rest:
            continue
        if _QUALTRICS_FIELD.fullmatch(header_key(first)):
            n_fields += 1
            if n_fields > 1 or (" " in first and first.replace(" ", "").lower() == name.lower()):
                return True
        is_question = _QUESTION_CODE.fullmatch(name) and "?" in first
        if is_question and Look(rest).repeats_names and not any("?" in cell for cell in rest):
            return True
    return False


def _are_choices(top: list[str], rows: list[list[str]]) -> bool:
    """Whether the first row names the boxes of a question that spans several columns."""
    second, *answers = rows
    has_open_end = [any(cell.lower() == "open-ended response" for cell in row) for row in rows]
    if has_open_end[0] and not any(has_open_end[1:]):
        return True
    spanned = [c for c in range(1, len(top)) if second[c] and _NAMELESS.fullmatch(top[c])]
    are_boxes = (
        read_mark(second[c]) is None
        and all(
            row[c].lower() == second[c].lower() or read_mark(row[c]) is not None for row in answers
        )
        for c in spanned
    )
    # A respondent's row would have an id or a text at its start.
    return second[0] in ("", top[0]) and any(row[0] for row in answers) and any(are_boxes)
