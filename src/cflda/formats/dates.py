"""Dates as people export them, as seconds from 1970. A time with no zone is UTC."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from dateutil import parser

from cflda.formats.documents import DateCell
from cflda.formats.notes import shown

ORDERS = ("day-first", "month-first")
_DAY, _EXCEL_1970 = 86_400, 25_569
_NO_DATE = ("", "na", "n/a", "nan", "nat", "none", "null")
_NUMBER = re.compile(r"\d+([.,]\d+)?(e\+?\d+)?", re.IGNORECASE)
_EITHER_ORDER = re.compile(r"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_SHORT_YEAR = re.compile(r"(1[3-9]|[23]\d)[./-]\d\d[./-](\d\d)(?!\d)")
_CLOCK = re.compile(
    r"(?<![\d:+])([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?:\s*([ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
# A zone's name beside its offset. dateutil would take GMT+1 for an hour behind.
_ZONE_REMARK = re.compile(r"(GMT|UTC)(?=[+-])|\(.*\)$")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_ZONE_HOURS |= {"PDT": -7, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}


def read_dates(cells: Sequence[DateCell | None], date_format: str | None = None) -> np.ndarray:
    """NaN stands for a blank. The whole column shows whether the day or the month comes first."""
    texts = [cell.text if cell else "" for cell in cells]
    firsts = [cell for cell in _first_of_each(cells) if cell.text.lower() not in _NO_DATE]
    if not date_format and _may_start_with_years(firsts):
        raise firsts[0].error("may start with the year; give --date-format day-first, or a pattern")
    both = np.array([readings(cell.text, date_format) for cell in firsts]).reshape(-1, 2)
    misfits = np.isnan(both)
    for place in np.flatnonzero(misfits.all(axis=1)):
        if date_format:
            raise firsts[place].error(f"doesn't fit --date-format {shown(date_format)}")
        raise firsts[place].error("is not a date; mend it, or give its pattern as --date-format")
    if misfits.any(axis=0).all():
        early, late = sorted(misfits.argmax(axis=0))
        other = f"{shown(firsts[early].text)} has the other"
        raise firsts[late].error(f"has one order of day and month, and {other}")
    if not misfits.any() and (differs := both[:, 0] != both[:, 1]).any():
        ranks = [np.unique(seconds, return_inverse=True)[1] for seconds in both.T]
        if not np.array_equal(ranks[0], ranks[1]):
            advice = ", or ".join(f"--date-format {order}" for order in ORDERS)
            raise firsts[differs.argmax()].error(
                f"may start with the day or the month; give {advice}"
            )
    chosen = both[:, int(misfits[:, 0].any())].tolist()
    seconds = dict(zip((cell.text for cell in firsts), chosen, strict=True))
    return np.array([seconds.get(text, math.nan) for text in texts])


def _first_of_each(cells: Sequence[DateCell | None]) -> list[DateCell]:
    firsts: dict[str, DateCell] = {}
    for cell in filter(None, cells):
        firsts.setdefault(cell.text, cell)
    return list(firsts.values())


def _may_start_with_years(cells: list[DateCell]) -> bool:
    """Whether dates such as 24-12-31 have fewer first numbers than last ones."""
    found = list(filter(None, (_SHORT_YEAR.match(cell.text) for cell in cells)))
    n_firsts, n_lasts = (len({own[place] for own in found}) for place in (1, 2))
    return len(found) == len(cells) and n_firsts < n_lasts


def readings(text: str, date_format: str | None = None) -> tuple[float, float]:
    """A date's seconds if days come first, and if months do. One that doesn't fit is NaN."""
    has_pattern = date_format not in (None, *ORDERS)
    if date_format and has_pattern:
        with suppress(ValueError, re.error):
            return (seconds := _seconds(datetime.strptime(text, date_format))), seconds
    with suppress(ValueError, OverflowError):
        if not _NUMBER.fullmatch(text):  # Date cells and our own tables are ISO under any pattern.
            return (seconds := _seconds(datetime.fromisoformat(text))), seconds
        if not has_pattern:
            return (seconds := _from_number(float(text.replace(",", ".")))), seconds
    if has_pattern or _NUMBER.fullmatch(text) or len(text) > 100:
        return math.nan, math.nan
    # The library is slow, so it reads each day only once, at midnight.
    time = 0.0
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        time = 3600 * hour + 60 * int(clock[2]) + float(clock[3] or 0)
        text = f"{text[: clock.start()]}00:00{text[clock.end() :]}"
    first, second = (date_format, date_format) if date_format else ORDERS
    return _from_words(text, first) + time, _from_words(text, second) + time


def _from_number(number: float) -> float:
    """Its size tells a year, Excel's count of days, 20241231 and Unix time in any unit apart."""
    digits = f"{number:.0f}"
    if 1000 <= number < 3000 and number.is_integer():
        return _seconds(datetime(int(number), 1, 1))
    if 10_000 <= number < 80_000:
        return (number - _EXCEL_1970) * _DAY
    if len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):
        return _seconds(datetime.fromisoformat(f"{digits[:8]}T{digits[8:]:0<6}"))
    for unit in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / unit < 5e9:
            return number / unit
    return math.nan


@lru_cache(100_000)
def _from_words(text: str, order: str) -> float:
    if found := _EITHER_ORDER.search(text):  # The library would swap them where it sees fit.
        day, month = found.group(1, 3) if order == "day-first" else found.group(3, 1)
        if not 1 <= int(month) <= 12 or int(day) > 31:
            return math.nan
        text = text.replace(found[0], f"{month}/{day}/{found[4]}")
    with suppress(ValueError, ArithmeticError):
        moment = parser.parse(_ZONE_REMARK.sub("", text), default=datetime.min, tzinfos=_offset)
        if moment.year >= 1000:  # or else it names none
            return _seconds(moment)
    return math.nan


def _offset(zone: str, offset: int | None) -> int:
    return 3600 * _ZONE_HOURS.get(zone, 0) if offset is None else offset


def _seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
