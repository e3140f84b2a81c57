"""Which kind of document a file is, and its text."""

import re
from collections.abc import Iterator

from cflda.errors import DataError
from cflda.formats import limits
from cflda.formats.documents import Document, Documents, check_tokens, whole_text
from cflda.formats.lines import Lines
from cflda.formats.options import WHOLE, ReadOptions, Request
from cflda.formats.source import Source
from cflda.formats.whole import mail, pdf, word
from cflda.formats.whole.markup import html_text, markdown_text
from cflda.formats.whole.unreadable import readable

_SUFFIXES = {
    ".pdf": "pdf",
    **dict.fromkeys((".docx", ".docm", ".dotx", ".doc"), "word"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".eml", ".mht", ".mhtml"), "mail"),
    **dict.fromkeys((".mbox", ".mbx"), "mbox"),
}
_PICTURES = (".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")
_OTHER_DOCUMENTS = (".epub", ".odp", ".odt", ".pages", ".ppt", ".pptx", ".rtf")
_NOT_READ = {
    **dict.fromkeys(_PICTURES, "this is a picture; if it is a scan, run OCR on it first"),
    **dict.fromkeys(_OTHER_DOCUMENTS, "this kind of document isn't read; save it as PDF or .docx"),
    **dict.fromkeys((".msg", ".pst"), "this is Outlook's own format; save it as .eml or mbox"),
}
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<!doctype html|<html[^>]*>\s*<)", re.IGNORECASE)
_DECLARES_ENCODING = re.compile(rb"<meta[^>]*charset", re.IGNORECASE)
_TOKEN = re.compile(r"\w+")


def whole_format(source: Source, given: str | None) -> str | None:
    """The format in which this file is a document, or a box of mails. None if nothing shows one."""
    if source.head.startswith(pdf.MAGIC):
        return "pdf"
    if word.START.match(source.head):
        return "word"
    if given is not None:
        return given if given in WHOLE else None
    if mail.starts_as_mbox(source.head):
        return "mbox"
    if source.suffix in _SUFFIXES:
        return _SUFFIXES[source.suffix]
    if mail.starts_as_mail(source.head):
        return "mail"
    if _HTML_START.match(source.head) and source.suffix not in (".csv", ".tsv"):
        return "html"
    return "document" if source.suffix in _NOT_READ else None


def read_whole(source: Source, format: str, request: Request) -> Documents:
    """A file that was named by itself. Its id is that name."""
    found = file_documents(source, format, source.name, request.options)
    documents = Documents(source, format, "text", False, readable(found, source, request))
    documents.has_ids = True
    documents.unlabelled = (
        "this is not a table, and has no labels; give a folder that has a folder or an mbox for "
        "each label"
    )
    return documents


def file_documents(
    source: Source, format: str, name: str, options: ReadOptions
) -> Iterator[Document | DataError]:
    """The file's document, or each mail of an mbox. What can't be read gives its fault."""

    def document(id: str, line: int | None, raw_mail: bytes | None = None) -> Document:
        with source.at(line):
            text = _text(source, format, options) if raw_mail is None else mail.mail_text(raw_mail)
            source.check_size(len(text), line, "text")
            if len(text) > 2 * limits.MAX_TOKENS:  # here, where the file can still be named
                check_tokens(sum(1 for _ in _TOKEN.finditer(text)))
        return Document(whole_text(id), line or 1, None, whole_text(text))

    try:
        if format != "mbox":
            yield document(name, None)
            return
        for number, (line, raw_mail) in enumerate(mail.mbox_mails(source), 1):
            try:
                yield document(f"{name}#{number}", line, raw_mail)
            except DataError as fault:
                yield fault
    except DataError as fault:
        # Without its traceback, which holds all that was read of the file.
        yield DataError(fault.source, fault.cause, fault.line)


def plain_text(source: Source, options: ReadOptions) -> str:
    lines, size = [], 0
    for line in Lines(source, options.encoding, options.encoding_errors):
        size = source.check_size(size + max(len(line), 16), None, "text")
        lines.append(line)
    return "\n".join(lines)


def _text(source: Source, format: str, options: ReadOptions) -> str:
    if format in ("pdf", "word", "mail") and not source.head:
        raise source.error("the file is empty")
    match format:
        case "pdf":
            return pdf.pdf_text(source)
        case "word":
            return word.word_text(source)
        case "mail":
            return mail.mail_text(source.whole(limits.MAX_MAIL_OR_PAGE))
        case "html" if _DECLARES_ENCODING.search(source.head[:1024]) and not options.encoding:
            return html_text(source.whole(limits.MAX_MAIL_OR_PAGE))
        case "html":
            return html_text(plain_text(source, options))
        case "markdown":
            return markdown_text(plain_text(source, options))
    if source.suffix in _NOT_READ:
        raise source.error(_NOT_READ[source.suffix])
    return plain_text(source, options)
