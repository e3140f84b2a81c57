"""The text of a PDF, from PDFium, with a blank line between paragraphs and between pages."""

import re
import threading
from contextlib import closing
from ctypes import c_double
from itertools import pairwise
from typing import Any, NamedTuple

from cflda.formats import limits
from cflda.formats.notes import Alert
from cflda.formats.source import Source

MAGIC = b"%PDF-"
_ONE_AT_A_TIME = threading.Lock()  # PDFium isn't safe for threads, even on different files
_STAMP = 25  # characters: a scanner's name or a page number, which is all the text that a scan has
_HYPHENS = re.compile("[\x02\xad\ufffe]")  # where PDFium has joined a word that a line's end cut
_ENDS_SENTENCE = re.compile(r"""[.!?:。！？]["'”’)]?$""")
_WIDE_GAP, _SHORT_LINE = 1.3, 0.8  # of a page's usual gap and line


class _Line(NamedTuple):
    """A line, or several that hyphens join, with the heights of its first and last letters."""

    text: str
    first_height: float
    last_height: float


def pdf_text(source: Source) -> str:
    """Refuse a PDF that is locked, or that is mostly pictures of text."""
    pages, scanned, size = list[str](), list[int](), 0
    with (
        _ONE_AT_A_TIME,
        source.library("pypdfium2", "documents", "PDF") as pdfium,
        closing(_open(pdfium, source)) as document,
    ):
        if len(document) > limits.MAX_PAGES:
            raise source.error(f"the PDF has more than the limit of {limits.MAX_PAGES:,} pages")
        for number in range(1, len(document) + 1):
            with closing(document[number - 1]) as page:
                pages.append(text := _paragraphs(_lines(pdfium, page.get_textpage())))
                if len(text) < _STAMP and _is_a_picture(pdfium, page):
                    scanned.append(number)
            size = source.check_size(size + len(text), None, "text")
    text = "\n\n".join(filter(None, pages))
    if not any(map(str.isalnum, text)):
        raise source.error("the PDF has no text, as if it were scanned; run OCR on it first")
    if scanned:
        cause = f"{len(scanned):,} of the PDF's {len(pages):,} pages, from page {scanned[0]:,}"
        if 2 * len(scanned) > len(pages):
            raise source.error(f"{cause}, are scanned, and have no text; run OCR on it first")
        source.tell(Alert(f"{cause}, are pictures. Any words in them need OCR."))
    return text


def _open(pdfium: Any, source: Source) -> Any:
    try:
        return pdfium.PdfDocument(source.seekable(limits.MAX_FILE))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise source.error("the PDF is locked; save a copy with no password") from None
        raise


def _lines(pdfium: Any, text_page: Any) -> list[_Line]:
    def height(place: int) -> float:
        x, y = c_double(), c_double()
        letter = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(text_page, place)
        pdfium.raw.FPDFText_GetCharOrigin(text_page, letter, x, y)
        return y.value

    lines, place = [], 0
    for line in text_page.get_text_range(errors="replace").split("\r\n"):
        length = len(line.encode("utf-16-le")) // 2  # as PDFium counts
        if text := _HYPHENS.sub("", line).strip():
            lines.append(_Line(text, height(place), height(place + length - 1)))
        place += length + len("\r\n")
    return lines


def _paragraphs(lines: list[_Line]) -> str:
    """A PDF has only lines. A paragraph ends above a wide gap, or with a sentence's short line."""
    if not lines:
        return ""
    gaps = [upper.last_height - lower.first_height for upper, lower in pairwise(lines)]
    downward = sorted(gap for gap in gaps if gap > 1) or [float("inf")]
    usual_gap = downward[len(downward) // 4]
    usual_length = sorted(len(line.text) for line in lines)[len(lines) // 2]
    parts = []
    for line, gap in zip(lines, gaps, strict=False):
        is_short = len(line.text) < _SHORT_LINE * usual_length
        is_last = gap > _WIDE_GAP * usual_gap or (is_short and _ENDS_SENTENCE.search(line.text))
        parts += [line.text, "\n\n" if is_last else "\n"]
    return "".join([*parts, lines[-1].text])


def _is_a_picture(pdfium: Any, page: Any) -> bool:
    """Whether pictures cover most of the page. Some scanners save a page in strips."""
    bounds = (one.get_bounds() for one in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return 2 * area > page.get_width() * page.get_height()
