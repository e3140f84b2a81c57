"""How a published file differs from the same file made again."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path

import pypdf

DRAWING_TOLERANCE = 0.05  # in points, for the last bits of a layout

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)")
_DRAWING_ID = re.compile(r"\b[a-zA-Z]\w*[0-9a-f]{10}\b")  # a hash of coordinates


def first_difference(published: Path, rendered: Path) -> str:
    """A few lines of a diff, or nothing. Text must agree to the byte, and a drawing closely."""
    if published.read_bytes() == rendered.read_bytes():
        return ""
    old, new = (list(_lines(path)) for path in (published, rendered))
    is_drawn = published.suffix in (".svg", ".pdf")
    if is_drawn and len(old) == len(new) and all(map(_agree_closely, old, new)):
        return ""
    lines = list(difflib.unified_diff(old, new, "published", "rendered", lineterm="", n=0))
    return "\n".join(f"      {line[:160]}" for line in lines[:7]) or "      only in its line ends"


def _lines(path: Path) -> Iterator[str]:
    """What a file shows. Of a PDF that is its words, marked as such, and its drawing commands."""
    if path.suffix != ".pdf":
        text = path.read_text("utf-8", "replace")
        yield from (_DRAWING_ID.sub("", text) if path.suffix == ".svg" else text).splitlines()
        return
    try:
        pages = pypdf.PdfReader(path).pages
        yield from (f"text: {line}" for page in pages for line in page.extract_text().splitlines())
        for page in pages:
            if (contents := page.get_contents()) is not None:  # pypdf's stream is never true
                yield from contents.get_data().decode("latin-1").splitlines()
    except pypdf.errors.PyPdfError as error:
        yield f"text: not a readable PDF ({error})"


def _agree_closely(old: str, new: str) -> bool:
    """Whether two lines of a drawing differ only in the last bits of their coordinates."""
    if old == new or old.startswith("text: "):
        return old == new
    ours, theirs = _NUMBER.split(old), _NUMBER.split(new)
    return ours[::2] == theirs[::2] and all(
        abs(float(a) - float(b)) <= DRAWING_TOLERANCE
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
