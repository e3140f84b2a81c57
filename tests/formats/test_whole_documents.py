"""PDF, Word, HTML, Markdown and plain text, as one document a file."""

import csv
import gzip
import io
import subprocess
import sys
import textwrap
from pathlib import Path

import docx
import pytest
from support.command import TICKETS, attempt, cflda, read_sample, refusal
from support.corpus_files import CASES, sizes
from support.document_files import (
    as_mail,
    as_pdf,
    as_picture,
    as_word,
    joined_pdf,
    read_files,
    text_of,
    write_files,
)

from cflda import DataError, DataFile, Tagger, load_corpus
from cflda.formats import limits

TEXTS = read_sample()[0]
LATE, CHARGED = "My parcel is late.", "I was charged twice for the café."
WRITERS = {
    "pdf": lambda *parts: as_pdf("\n\n".join(parts)),
    "docx": as_word,
    "html": lambda *parts: ("<!DOCTYPE html><p>" + "<p>".join(parts)).encode(),
    "md": lambda *parts: ("# " + "\n".join(parts)).encode(),
    "eml": lambda subject, body: as_mail(subject, body, cte="base64").as_bytes(),
}


def paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_is_one_document_in_every_verb(suffix, model):
    content, name, text = WRITERS[suffix](LATE, CHARGED), f"a.{suffix}", f"{LATE}\n\n{CHARGED}"
    assert text_of(content, name) == text_of(gzip.compress(content), f"{name}.gz") == text
    [expected] = Tagger.load(model).tag([text], top_k=2)
    for verb in ("predict", "explain"):
        [row] = cflda(verb, model, name, "--top-k", 2, "--json").records
        assert row["id"] == name
        assert all(label in str(row) for label in expected)
    [pick] = csv.DictReader(io.StringIO(cflda("pick", model, name).out.lstrip("\ufeff")))
    assert (pick["id"], pick["text"]) == (name, text)
    piped = ["--format", "markdown"] * (suffix == "md")
    [row] = cflda("predict", model, "-", "--top-k", 2, *piped, stdin=content).records
    assert row["scores"] == pytest.approx(expected, abs=1e-4)
    assert "a folder or an mbox for each label" in refusal("train", name, "-o", "m")


def test_the_folder_of_word_files_and_the_same_as_pdfs():
    expected = [
        (path.relative_to(CASES / "docx-folder"), [p.text for p in docx.Document(path).paragraphs])
        for path in sorted(CASES.glob("docx-folder/*/*"))
    ]
    write_files({path.with_suffix(".pdf"): WRITERS["pdf"](*own) for path, own in expected}, "pdfs")
    for folder in (CASES / "docx-folder", "pdfs"):
        assert sizes(folder) == (8, 3, 1)
        found = [(labels, paragraphs(text)) for _, labels, text in read_files(folder)]
        assert found == [((path.parent.name,), own) for path, own in expected]
    cflda("train", CASES / "docx-folder", "-o", "m", "-m", "svm", "--set", "cost=8")
    assert cflda("evaluate", "m", "pdfs", "--json").records[0]["micro_f1"] == 1


@pytest.mark.parametrize(
    "style",
    ["", "#set par(justify: true)\n#set page(columns: 2)", "#set par(leading: 2em, spacing: 4em)"],
    ids=["plain", "hyphenated columns", "double spacing"],
)
def test_a_pdf_keeps_its_paragraphs_and_pages_apart(style):
    parts = [" ".join(TEXTS[start : start + 5]).replace("'", "’") for start in range(0, 20, 5)]
    quoted = [f'#"{part}"' for part in parts]
    markup = "\n\n".join([style, *quoted[:3], "#pagebreak()", quoted[3]])
    assert paragraphs(text_of(as_pdf(markup), "a.pdf")) == parts


def test_a_pdf_that_is_only_protected_from_changes_or_has_a_few_pictures():
    pdf = as_pdf(LATE)
    assert text_of(joined_pdf(pdf, password=""), "a.pdf") == LATE
    assert text_of(joined_pdf(pdf, as_picture("PDF"), pdf), "in/a.pdf") == f"{LATE}\n\n{LATE}"
    assert "a.pdf: 1 of the PDF's 3 pages, from page 2, are pictures" in cflda("info", "in").err


def test_words_tables_line_breaks_and_tracked_changes():
    def change(document):
        cells = document.add_table(1, 2).rows[0].cells
        cells[0].text, cells[1].text = "left", "a < b"
        changes = f"""<w:p {docx.oxml.ns.nsdecls("w")}><w:r><w:t>un</w:t></w:r>
            <w:del><w:r><w:delText>wanted</w:delText></w:r></w:del>
            <w:ins><w:r><w:t>paid</w:t></w:r></w:ins></w:p>"""
        document.add_paragraph()._p.addnext(docx.oxml.parse_xml(changes))
        document.add_picture(io.BytesIO(as_picture("PNG")))

    text = text_of(as_word("one\ntwo\tthree", change=change), "no-suffix")
    assert text == "one\ntwo three\n\nleft\n\na < b\n\nunpaid"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>T</title><style>p {}</style><p>a<script>b()</script><!-- c -->", "T\n\na"),
        ("<p>un<b>paid</b>\n bi&shy;ll&nbsp;&amp; fee<p>two", "unpaid bill & fee\n\ntwo"),
        ("a<br>b<br> <br>c<ul><li>d<li>e</ul>", "a\nb\n\nc\n\nd\ne"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ('<p hidden>a</p><p style="display: none">b</p><pre>c &lt; d\ne</pre>', "c < d\ne"),
        ("<span>" * 3000 + "deep", "deep"),
        ('<meta charset="windows-1251"><p>Привет'.encode("cp1251"), "Привет"),
        ("<p>the café".encode("cp1252"), "the café"),
        ("<p>the café".encode("utf-16"), "the café"),
    ],
    ids=range(9),
)
def test_a_pages_visible_text(html, expected):
    assert text_of(html, "a.html") == expected


def test_markdown_as_it_is_rendered():
    markdown = "---\ntags: [x]\n---\n# A *b*\n[c](http://example.org/d) `<e>`\n\n```py\nf < g\n```"
    assert text_of(markdown, "a.md") == "A b\n\nc <e>\n\nf < g"
    assert text_of(markdown, "a.md", format="document") == markdown
    write_files({"in/a.md": markdown})
    assert read_files("in", format="document") == [("a.md", None, markdown)]


def unreadable_files():
    pdf, scan = as_pdf(LATE), as_picture("PDF")
    picture = as_word(change=lambda own: own.add_picture(io.BytesIO(as_picture("PNG"))))
    return {
        "a.pdf": (scan, "scanned"),
        "b.pdf": (joined_pdf(pdf, scan, scan), "2 of the PDF's 3 pages, from page 2, are scanned"),
        "c.pdf": (joined_pdf(pdf, password="secret"), "locked"),
        "d.pdf": (pdf[:300], "damaged"),
        "e.pdf": (b"", "empty"),
        "f.docx": (picture, "only pictures"),
        "g.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "locked"),
        "h.docx": (picture[:-200], "damaged"),
        "i.rtf": (rb"{\rtf1 late}", "save it as PDF"),
        "j.md": (bytes(range(8)) * 99, "binary"),
    }


def test_train_names_each_file_that_it_cannot_read():
    bad = unreadable_files()
    write_files({"late/z.txt": LATE, "paid/z.txt": CHARGED}, "in")
    write_files({name: content for name, (content, _) in bad.items()}, "in/late")
    refused = refusal("train", "in", "-o", "m", "-m", "l-lda")
    assert refused.endswith("To leave all 10 out, give --skip-unreadable")
    assert not Path("m").exists()
    notes = cflda("train", "in", "-o", "m", "-m", "l-lda", "--skip-unreadable").err
    assert Tagger.load("m").card["documents"] == 2
    for message in (refused, notes):
        for part, (name, (_, cause)) in zip(
            message.split("in/late/")[1:], bad.items(), strict=True
        ):
            assert part.startswith(name)
            assert cause in part


@pytest.mark.parametrize("as_folder", [True, False])
def test_predict_follows_on_error(as_folder, model):
    bad = unreadable_files()
    good = {"0.md": LATE, "cc.md": LATE, "z.md": CHARGED}
    write_files(good | {name: content for name, (content, _) in bad.items()}, "in")
    names = sorted([*good, *bad])
    data = ["in"] if as_folder else [f"in/{name}" for name in names]
    assert "in/a.pdf: the PDF has no text" in refusal("predict", model, *data)
    outcome = attempt("predict", model, *data, "--on-error", "report")
    assert outcome.status == 3
    assert [Path(row.get("file") or row["id"]).name for row in outcome.records] == names
    errors = [row["error"] for row in outcome.records if "error" in row]
    assert all(cause in error for error, (_, cause) in zip(errors, bad.values(), strict=True))
    assert len(cflda("predict", model, *data, "--skip-unreadable").records) == 3
    faults = []
    assert len(list(Tagger.load(model).stream(DataFile(data, on_bad_row=faults.append)))) == 3
    assert len(faults) == len(bad)


@pytest.mark.parametrize(("suffix", "module"), [("pdf", "pypdfium2"), ("docx", "mammoth")])
def test_without_the_extra(suffix, module, monkeypatch):
    write_files({f"in/late/a.{suffix}": WRITERS[suffix](LATE)})
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install 'cflda[documents]'" in refusal("train", "in", "-o", "m")


def test_a_plain_table_imports_no_reader_of_documents():
    code = f"import cflda, sys; cflda.load_corpus({str(TICKETS)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"mammoth", b"markdown_it", b"pypdfium2", b"selectolax"} & set(loaded.split())


@pytest.mark.parametrize(
    ("suffix", "limit", "value", "words"),
    [
        ("pdf", "MAX_PAGES", 1, "limit of 1 pages"),
        ("pdf", "MAX_FILE", 100, "larger than the limit"),
        ("pdf", "MAX_LINE", 20, "limit of 20 characters"),
        ("docx", "MAX_FILE", 100, "larger than the limit"),
        ("docx", "MAX_UNPACKED", 1000, "unpacks to more than the limit"),
        ("eml", "MAX_MAIL_OR_PAGE", 100, "larger than the limit"),
        ("md", "MAX_TOKENS", 5, "limit of 5 tokens"),
    ],
)
def test_limits(suffix, limit, value, words, monkeypatch):
    content = WRITERS[suffix](f"{LATE} #pagebreak()", CHARGED)
    write_files({f"a.{suffix}": content, f"a.{suffix}.gz": gzip.compress(content)})
    monkeypatch.setattr(limits, limit, value)
    for name in (f"a.{suffix}", f"a.{suffix}.gz"):
        with pytest.raises(DataError, match=f"{name}: .*{words}"):
            load_corpus(name)


@pytest.mark.parametrize("width", [40, 72, 120])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
@pytest.mark.parametrize("case", [str, str.upper])
def test_a_wrapped_text_asks_which_is_meant(width, between, case, model):
    parts = [" ".join(TEXTS[start : start + 6]) for start in range(0, 60, 6)]
    text = between.join(textwrap.fill(case(part), width) for part in parts)
    Path("a.txt").write_text(text)
    assert "--format document to read it whole, or --format text" in refusal(
        "predict", model, "a.txt"
    )
    assert text_of(text, "a.txt", format="document") == text
    assert len(read_files("a.txt", "ignored", format="text")) == len(text.splitlines())


@pytest.mark.parametrize("change", [str, str.lower, lambda text: text.lower().rstrip(".?!")])
def test_a_text_on_each_line_does_not_ask(change):
    lines = [change(text) for text in TEXTS]
    Path("a.txt").write_text("\n".join(lines))
    assert [text for _, _, text in read_files("a.txt", "ignored")] == lines
