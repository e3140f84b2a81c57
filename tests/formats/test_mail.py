"""Mails, alone and in a Maildir or an mbox."""

import base64
import gzip
import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest
from support.command import attempt, refusal
from support.corpus_files import CASES, sizes
from support.document_files import as_mail, read_files, text_of, write_files

FILES = sorted(CASES.glob("mail/*/*"))
EXPECTED = [
    (
        (file.parent.name,),
        "A note for the shop\n\n" + base64.b64decode(file.read_text().split("\n\n")[1]).decode(),
    )
    for file in FILES
]
HEADERS = b"From: a@example.org\r\nMIME-Version: 1.0\r\nSubject: S\r\n"


def assert_is_the_case(folder):
    assert sizes(folder) == (8, 3, 1)
    found = [(labels, text + "\n") for _, labels, text in read_files(folder)]
    assert sorted(found) == sorted(EXPECTED)


def test_the_folder_of_mails_with_and_without_suffixes():
    assert_is_the_case(CASES / "mail")
    write_files({f"in/{file.parent.name}/{file.stem}.": file.read_bytes() for file in FILES})
    assert_is_the_case("in")


def test_a_maildir_with_a_mailbox_for_each_label():
    root = mailbox.Maildir("in")
    for file in FILES:
        root.add_folder(file.parent.name).add(file.read_bytes())
    write_files({"dovecot-uidlist": "3 V1", ".prices/tmp/1": "half a mail"}, "in")
    assert_is_the_case("in")
    assert [labels for _, labels, _ in read_files("in/.prices")] == [None, None]
    root.add(b"Subject: unsorted\n\nbody")
    assert "it has no label" in refusal("info", "in")
    assert read_files("in", "ignored")[-1][2] == "unsorted\n\nbody"


def test_a_maildir_for_each_label():
    Path("in").mkdir()
    for file in FILES:
        mailbox.Maildir(f"in/{file.parent.name}").add(file.read_bytes())
    assert_is_the_case("in")


def test_an_mbox_for_each_label():
    Path("in").mkdir()
    for file in FILES:
        box = mailbox.mbox(f"in/{file.parent.name}.mbox")
        box.add(file.read_bytes())
        box.close()
    assert_is_the_case("in")
    write_files({"Inbox": gzip.compress(Path("in/prices.mbox").read_bytes())})
    assert [id for id, _, _ in read_files("Inbox")] == ["Inbox#1", "Inbox#2"]


def test_a_bad_mail_of_an_mbox_has_its_line_and_takes_no_other_with_it(model):
    postmark = "From a@example.org Sun Mar  2 10:00:00 2025\n"
    mails = [
        "Subject: one\n\n>From here\nFrom 10:30, in 2025\n\n",
        'Content-Type: multipart/encrypted; boundary="b"\n\n--b\n\nx\n--b--\n\n',
        "Subject: three\n",
    ]
    write_files({"a.mbox": "".join(postmark + mail for mail in mails)})
    assert "a.mbox, line 7: the mail is locked" in refusal("predict", model, "a.mbox")
    rows = attempt("predict", model, "a.mbox", "--on-error", "report").records
    assert [row.get("id") or row["line"] for row in rows] == ["a.mbox#1", 7, "a.mbox#3"]
    texts = [text for _, _, text in read_files("a.mbox", skip_unreadable=True)]
    assert texts == ["one\n\nFrom here\nFrom 10:30, in 2025", "three"]


def test_an_mbox_whose_first_lines_have_no_time():
    write_files({"a.mbox": "From nobody\nSubject: one\n\nFrom nobody\nSubject: two\n"})
    assert [text for _, _, text in read_files("a.mbox")] == ["one", "two"]


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "koi8-r"])
def test_transfer_encodings_and_charsets(cte, charset):
    mail = as_mail("Посылка", "опоздала\nна неделю", cte=cte, charset=charset)
    assert text_of(mail.as_bytes(), "a.eml") == "Посылка\n\nопоздала\nна неделю"


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("", "utf-8"), ("", "cp1252"), ("unknown-8bit", "cp1252"), ("iso-8859-1", "cp1252")],
)
def test_a_charset_that_is_missing_or_too_narrow(charset, encoding):
    header = f"Content-Type: text/plain; charset={charset}\r\n" * bool(charset)
    assert text_of(HEADERS + f"{header}\r\n5 € café".encode(encoding), "a") == "S\n\n5 € café"


@pytest.mark.parametrize(
    ("plain", "expected"),
    [("The wheel is bent", "The wheel is bent"), ("", "The wheel is bent!"), ("See HTML", None)],
)
def test_one_of_the_alternatives_and_no_attachment(plain, expected):
    mail = as_mail("S", plain)
    mail.add_alternative("<style>p {}</style><p>The wheel is <b>bent</b>!", subtype="html")
    mail.get_payload()[1].add_related(b"picture", "image", "png")
    mail.add_attachment("a log", filename="log.txt")
    assert text_of(mail.as_bytes(), "a.eml") == f"S\n\n{expected or 'The wheel is bent!'}"


def test_a_body_in_several_parts_with_a_forwarded_mail():
    mail, picture, rest = as_mail("S", "before"), EmailMessage(), EmailMessage()
    mail.make_mixed()
    picture.set_content(b"picture", "image", "png", disposition="inline")
    rest.set_content("after")
    mail.attach(picture)
    mail.attach(rest)
    mail.add_attachment(as_mail("Inner", "<p>first</p>", subtype="html"))
    assert text_of(mail.as_bytes(), "a.eml") == "S\n\nbefore\n\nafter\n\nInner\n\nfirst"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eml", b"only some words", "no headers"),
        ("a.eml", HEADERS + b'Content-Type: multipart/mixed; boundary="b"\r\n\r\nx', "damaged"),
        ("a.mbox", HEADERS, "an mbox starts with"),
    ],
    ids=range(3),
)
def test_refusals(name, content, cause):
    write_files({name: content})
    assert cause in refusal("info", name)
