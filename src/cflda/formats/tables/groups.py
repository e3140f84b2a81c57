"""The columns by which documents are held out: their cells, and unused ones that look like them."""

import math
import re
from collections.abc import Iterable
from typing import Any

from cflda.formats.dates import readings
from cflda.formats.documents import DateCell
from cflda.formats.notes import one_of, shown
from cflda.formats.source import Named
from cflda.formats.tables.column_profile import Look, is_blank
from cflda.formats.tables.names import header_key
from cflda.formats.tables.table import Table

_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_GROUP_NAME = re.compile(
    r"(^|[_.])(thread|conversation|session|group|customer|client|account|user|author|sender"
    r"|patient|product)_?(id|key|name|no|number)?$"
)
_DATE_NAME = re.compile("date|time|year|created|opened|posted|published|received|sent$|_at$")
_ADVICE = {
    "group": "To hold out whole groups, and so estimate the accuracy on new ones",
    "date": "To hold out the latest documents, and so estimate the accuracy on later ones",
}


def group_name(value: Any) -> str | None:
    """7, "7" and 7.0 are one group, and a blank is none."""
    if is_blank(value) or (isinstance(value, list) and not value):
        return None
    name = str(value).strip()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(name)) else name


def date_cell(value: Any, source: Named, line: int) -> DateCell | None:
    """A date of Python's, NumPy's or pandas' own type is written in ISO's form."""
    return None if is_blank(value) else DateCell(str(value).strip(), source, line)


def hints(table: Table, unused: Iterable[int]) -> dict[str, str]:
    """Under "group" and "date", a notice that names the option, if a column looks like one."""
    keys, notices = {column: header_key(table.names[column]) for column in unused}, {}
    for role, name, fits in (("group", _GROUP_NAME, _recurs), ("date", _DATE_NAME, _is_dates)):
        if found := [table.names[c] for c in keys if name.search(keys[c]) and fits(table.look(c))]:
            option = one_of(f"--{role}-column", found)
            if table.source.is_frame:
                option = f"{role}_column={shown(found[0])} to load_corpus, or {role}s= to fit"
            notices[role] = f"{_ADVICE[role]}, give {option}."
    return notices


def _recurs(look: Look) -> bool:
    return 1 < len(set(map(group_name, look.filled))) < len(look.filled)


def _is_dates(look: Look) -> bool:
    texts = list(dict.fromkeys(str(value).strip() for value in look.filled))[:20]
    n_dates = sum(not all(map(math.isnan, readings(text))) for text in texts)
    return n_dates > max(1, 0.8 * len(texts))
