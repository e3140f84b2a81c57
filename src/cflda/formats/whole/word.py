"""The text of a Word document, with its tables, text boxes and notes, and its changes accepted."""

import os
import re
import zipfile

from cflda.formats import limits
from cflda.formats.source import Source
from cflda.formats.whole.markup import html_text

START = re.compile(rb"PK\x03\x04.*word/(_rels/)?document", re.DOTALL)
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


def word_text(source: Source) -> str:
    """Refuse a document that is locked, or that holds only pictures."""
    if source.head.startswith(_OLD_OR_LOCKED):
        raise source.error("the Word file is locked or old; save it as .docx with no password")
    with source.library("mammoth", "documents", "Word file") as mammoth:
        stream = source.seekable(limits.MAX_FILE)
        # zipfile unpacks no more of a member than it claims, and pictures stay packed.
        parts = [part for part in zipfile.ZipFile(stream).infolist() if _may_be_read(part.filename)]
        if (unpacked := sum(part.file_size for part in parts)) > limits.MAX_UNPACKED:
            most = f"{limits.MAX_UNPACKED:,} bytes"
            raise source.error(f"the Word file's text unpacks to more than the limit of {most}")
        source.check_growth(unpacked, stream.seek(0, os.SEEK_END))
        as_placeholder = mammoth.images.img_element(lambda _: {})
        html = mammoth.convert_to_html(
            stream, convert_image=as_placeholder, include_embedded_style_map=False
        ).value
    text = html_text(html)
    if not text and "<img" in html:
        raise source.error("the Word file has only pictures, as if scanned; run OCR on it first")
    return text


def _may_be_read(name: str) -> bool:
    return name.lower().endswith((".xml", ".rels"))
