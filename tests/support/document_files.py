"""PDFs, Word files and mails, each written by a library that the readers don't use."""

import io
from email.message import EmailMessage
from pathlib import Path

import docx
import pypdf
import typst
from PIL import Image

from cflda import DataFile


def write_files(files, folder="."):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content.encode() if isinstance(content, str) else content)


def read_files(path, use="optional", **options):
    with DataFile(path, **options).open(use) as opened:
        return [(document.id, document.labels, document.text) for document in opened]


def text_of(content, name, **options):
    write_files({name: content})
    [(_, _, text)] = read_files(name, "ignored", **options)
    return text


def as_pdf(markup):
    return typst.compile(markup.encode(), ignore_system_fonts=True)


def as_picture(format):
    Image.new("L", (60, 80), 200).save(file := io.BytesIO(), format)
    return file.getvalue()


def joined_pdf(*pdfs, password=None):
    writer = pypdf.PdfWriter()
    for pdf in pdfs:
        writer.append(io.BytesIO(pdf))
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def as_word(*paragraphs, change=lambda _: None):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    change(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_mail(subject, body, **how):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "a@example.org", "b@example.org", subject
    message.set_content(body, **how)
    return message
