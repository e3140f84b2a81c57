"""How a text or a label looks in a page: its colour, its direction and its length."""

import re
import unicodedata
from colorsys import hls_to_rgb

from markupsafe import Markup, escape

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_FIRST = (
    *((86, 180, 233), (230, 159, 0), (0, 158, 115), (204, 121, 167)),
    *((213, 94, 0), (0, 114, 178), (200, 190, 30)),
)
_GOLDEN_TURN = 0.381966  # Each further hue falls in the widest gap between the earlier ones.
_LIGHTNESS = (0.62, 0.4, 0.5)
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_RUN = re.compile(f"([{_RIGHT_TO_LEFT}]+(?:[ _-][{_RIGHT_TO_LEFT}]+)*)")


def colour(number: int) -> str:
    """Red, green and blue, for CSS."""
    if number < len(_FIRST):
        return " ".join(map(str, _FIRST[number]))
    hue, lightness = (number * _GOLDEN_TURN + 0.08) % 1, _LIGHTNESS[number % len(_LIGHTNESS)]
    return " ".join(str(round(255 * part)) for part in hls_to_rgb(hue, lightness, 0.75))


class Palette(dict[str, str]):
    """Each label gets a colour of its own when it first comes up, and keeps it."""

    def __missing__(self, label: str) -> str:
        return self.setdefault(label, colour(len(self)))


def direction(text: str | None) -> str:
    """That of most of the first letters.

    A browser's own choice goes by the very first, and is slow on a text with many highlights.

    >>> direction("DHL لم يصل الطرد"), direction("It says שלום")
    ('rtl', 'ltr')
    """
    kinds = list(map(unicodedata.bidirectional, (text or "")[:2000]))
    return "rtl" if kinds.count("R") + kinds.count("AL") > kinds.count("L") else "ltr"


def isolated(line: str) -> Markup:
    """One of our own lines, in which right-to-left names don't pull their neighbours about."""
    parts = map(escape, _RIGHT_TO_LEFT_RUN.split(line))
    return Markup().join(Markup("<bdi>%s</bdi>") % p if n % 2 else p for n, p in enumerate(parts))


def excerpt(text: str, length: int = 300) -> str:
    """A text's start, on one line."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else f"{line[:length].rstrip()}…"
