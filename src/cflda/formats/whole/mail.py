"""A mail's subject and body, and the mails of an mbox."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, pairwise
from typing import Any

from cflda.formats import limits
from cflda.formats.source import RowError, Source
from cflda.formats.whole.markup import html_text

_POSTMARK = re.compile(rb"From .*\d\d:\d\d.*\d{4}")  # a sender and a time
_HEADER = re.compile(rb"([!-9;-~]+):")
_HEADERS_OF_MAIL = {b"from", b"message-id", b"mime-version", b"received", b"return-path"}
_FROM = (b"From ", codecs.BOM_UTF8 + b"From ")
_ESCAPED_FROM = re.compile(rb">+From ")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# Mailers name these, and then use letters that only the wider encoding has.
_WIDER = {"ascii": "utf-8", "iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}


def starts_as_mail(head: bytes) -> bool:
    """Whether these bytes start with headers, of which two are of those that only mail has."""
    names = set()
    for line in _trimmed(head).splitlines():
        if header := _HEADER.match(line):
            names.add(header[1].lower())
        elif not line.startswith((b" ", b"\t")):
            break
    return len(names & _HEADERS_OF_MAIL) > 1


def starts_as_mbox(head: bytes) -> bool:
    first, _, rest = _trimmed(head).partition(b"\n")
    return bool(_POSTMARK.match(first) and _HEADER.match(rest))


def mbox_mails(source: Source) -> Iterator[tuple[int, bytes]]:
    """Each mail with its line, as a stream, which `mailbox` can't make of a pipe or a .gz file."""
    first, mail = 0, bytearray()
    lines = iter(partial(source.stream.readline, limits.MAX_MAIL_OR_PAGE), b"")
    for number, (line, following) in enumerate(pairwise(chain(lines, [b"", b""])), 1):
        # Some programs don't escape a body's lines that start with "From".
        if not line or (line.startswith(_FROM) and _HEADER.match(following)):
            if first:
                yield first, bytes(mail)
            first, mail = number, bytearray()
        elif not first and _trimmed(line):
            raise source.error('an mbox starts with a line "From", and then headers', number)
        elif len(mail) <= limits.MAX_MAIL_OR_PAGE:  # which is enough for `mail_text` to refuse it
            mail += line[1:] if _ESCAPED_FROM.match(line) else line


def mail_text(mail: bytes) -> str:
    """The subject, a blank line and the body. Other headers and attached files are left out."""
    from email import message_from_bytes, policy

    if len(mail) > (most := limits.MAX_MAIL_OR_PAGE):
        raise RowError(f"the mail is larger than the limit of {most:,} bytes")
    try:
        message = message_from_bytes(_trimmed(mail), policy=policy.default)
        if not message.keys():
            raise RowError("this is no mail, as it has no headers")
        return _joined([str(message.get("Subject", "")), _body(message)])
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise RowError(f"the mail is damaged ({str(error)!r:.100})") from None


def _body(part: Any) -> str:
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise RowError("the mail is locked by encryption; save a decrypted copy")
    if part.get_content_maintype() == "multipart" and not part.is_multipart():
        raise RowError("the mail is damaged: its parts can't be found")
    if kind == "message/rfc822":
        forwarded = part.get_content()
        return _joined([str(forwarded.get("Subject", "")), _body(forwarded)])
    if kind == "multipart/alternative":
        # The plain form is often empty, or says only that the other is HTML.
        forms = sorted(part.iter_parts(), key=lambda form: form.get_content_type() != "text/plain")
        texts = [_body(form) for form in forms]
        longest = max(texts, key=len, default="")
        return next((text for text in texts if 2 * len(text) > len(longest)), longest)
    if part.get_content_maintype() == "multipart":
        inner = [one for one in part.iter_parts() if one.is_multipart() or not one.is_attachment()]
        return _joined([_body(one) for one in inner])
    if kind == "text/html":
        return html_text(_decoded(part))
    return "\n".join(_decoded(part).splitlines()) if kind == "text/plain" else ""


def _decoded(part: Any) -> str:
    """In its own encoding. One that is missing or unknown is UTF-8, or else Windows-1252."""
    content, encoding = part.get_payload(decode=True), "utf-8"
    with suppress(LookupError):
        name = codecs.lookup(part.get_content_charset("utf-8")).name
        encoding = _WIDER.get(name, name)
    try:
        return content.decode(encoding)
    except UnicodeError:
        is_named = encoding != "utf-8" or part.get_content_charset() == "utf-8"
        return content.decode(encoding if is_named else "cp1252", "replace")


def _joined(texts: list[str]) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


def _trimmed(mail: bytes) -> bytes:
    return mail.removeprefix(codecs.BOM_UTF8).lstrip()
