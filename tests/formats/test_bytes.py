"""Compression, encodings and line ends, which every format shares."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
from pathlib import Path

import pytest
from support.corpus_files import assert_refused, open_documents, read, rows
from xopen import xopen

from cflda import load_corpus
from cflda.errors import DataError, InputError
from cflda.formats.options import ReadOptions

TEXT = "text,labels\nCafé “crème” à 5€,thé\nplain,b\n"
ROWS = [("Café “crème” à 5€", ("thé",)), ("plain", ("b",))]
COMPRESSIONS = [gzip.compress, bz2.compress, lzma.compress]


@pytest.mark.parametrize("compress", [bytes, *COMPRESSIONS])
def test_compression_is_found_by_content_in_files_and_pipes(compress, monkeypatch):
    data = compress(TEXT.encode())
    assert rows(data, "data.csv") == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    with open_documents("-") as documents:
        assert [(d.text, d.labels) for d in documents] == ROWS
        assert (documents.source, documents.size) == ("standard input", None)
        assert documents.position() == len(data)


@pytest.mark.parametrize("compress", COMPRESSIONS)
def test_a_cut_or_damaged_archive_is_refused(compress):
    data = compress(TEXT.encode())
    assert_refused(data[:-5], None, "cut short")
    assert_refused(data[:30] + bytes(8) + data[38:], None, "damaged|cut short")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (b"", "utf-32-le"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
    ],
)
def test_encodings_and_line_ends(mark, encoding, end):
    assert rows(mark + TEXT.replace("\n", end).encode(encoding)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_chinese_utf16_without_a_mark(encoding):
    text = "一上不三下" * 1000  # 一 and 上 hold the bytes of NUL and of a line feed
    assert rows(f"text,labels\n{text},新闻\n".encode(encoding)) == [(text, ("新闻",))]


def test_windows_1252_is_found_late_in_a_stream():
    data = b"text,labels\n" + (b"word " * 20 + b",a\n") * 2000 + b"na\xefve\xe9\xa0\xbb,a\n"
    stream, documents = read(data)
    assert documents[-1].text == "naïveé\xa0»"
    assert "Line 2002 is not UTF-8; reading as Windows-1252." in stream.notices


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_mixed_encodings_are_refused(encodings):
    data = b"text,labels\n" + b"".join("café,a\n".encode(name) for name in encodings)
    assert_refused(data, 3, "mixes UTF-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, мир", "cp1251"),
        ("Καλημέρα κόσμε", "cp1253"),
        ("今天的新闻很多", "gbk"),
        ("これは日本語です", "shift_jis"),
        ("오늘의 뉴스입니다", "euc_kr"),
        ("un café noir", "mac_roman"),
        ("un café noir", "cp850"),
    ],
)
def test_another_legacy_encoding_must_be_named(text, encoding):
    data = f'text,labels\n"{text}",a\n'.encode(encoding)
    assert_refused(data, 2, "--encoding")
    assert rows(data, encoding=encoding) == [(text, ("a",))]


def test_a_named_encoding_that_fails_gives_the_line():
    assert_refused(b"text\na\nb\xff\n", 3, "not valid utf-8", encoding="utf-8")
    assert_refused("text\na\nb".encode("utf-16") + b"\x00\xdc", 3, "not valid utf-16")


def test_a_character_or_line_end_may_straddle_two_blocks():
    for length in range(2**16 - 12, 2**16 - 4):
        _, documents = read("text\r\n" + "a" * length + "é\r\nb\r\n")
        assert [(d.line, d.text[-1]) for d in documents] == [(2, "é"), (3, "b")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04xl", "workbook or zip"),
        (bytes(range(9)) * 9 + bytes(9), "binary"),
    ],
)
def test_files_of_another_kind_are_named(data, cause):
    assert_refused(data, None, cause)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(DataError, match="no such file"):
        open_documents(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="folder has no texts"):
        open_documents(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "docx"},
        {"encoding": "klingon"},
        {"encoding": "base64"},
        {"delimiter": ";;"},
        {"n_labels": 1.5},
        {"n_labels": 1, "xml": "a.xml"},
        {"text_columns": [0]},
    ],
)
def test_bad_options(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_an_option_for_another_format_is_pointed_out():
    stream, _ = read(TEXT, n_labels=2)
    assert "--n-labels has no effect on a file in csv format." in stream.notices


def test_a_text_may_start_like_bzip2():
    assert rows("BZh,text\na,b\n") == [("b", None)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_a_guessed_encoding_is_a_warning_in_the_log(encoding, tmp_path, caplog):
    (tmp_path / "a.csv").write_text(TEXT, encoding)
    load_corpus(tmp_path / "a.csv")
    assert [r.levelname for r in caplog.records if "reading as" in r.message] == ["WARNING"]


def test_zstandard_may_start_with_a_skippable_frame():
    with xopen(path := Path("a.zst"), "wb", threads=0) as file:
        file.write(TEXT.encode())
    assert rows(b"\x50\x2a\x4d\x18\x04\0\0\0skip" + path.read_bytes()) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_bad_bytes_can_be_replaced(encoding):
    bad = b"\xff" if encoding == "utf-8" else b"\x00\xdc"
    stream, documents = read("text\ncafé".encode(encoding) + bad, encoding_errors="replace")
    assert documents[0].text == "café\ufffd"
    assert any("Bytes that are not" in notice for notice in stream.notices)
