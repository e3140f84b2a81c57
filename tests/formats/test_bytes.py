"""Compression, encodings and line ends, which every format shares."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.corpus_files import assert_refused, open_documents, read, rows
from xopen import xopen

from cflda import load_corpus
from cflda.errors import DataError, InputError
from cflda.formats.lines import Lines
from cflda.formats.options import ReadOptions
from cflda.formats.source import Source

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


FOREIGN = [
    ("請求書が届いていません。確認してください", "shift_jis"),
    ("我的订单还没有到，请帮我查一下", "gbk"),
    ("我的訂單還沒有到，請幫我查一下", "big5"),
    ("주문한 상품이 아직 안 왔어요", "euc_kr"),
    ("Мой заказ ещё не пришёл", "cp1251"),
    ("לא באו עם מה שלי", "cp1255"),
    ("Zażółć gęślą jaźń", "cp1250"),
]


@pytest.mark.parametrize("n_plain", [0, 3000])
@pytest.mark.parametrize(("text", "encoding"), FOREIGN)
def test_a_refusal_blames_the_encoding_however_late_it_shows(text, encoding, n_plain):
    data = ("text,labels\n" + "a plain row of words,a\n" * n_plain + f"{text},b\n").encode(encoding)
    assert_refused(data, n_plain + 2, "encoding is neither UTF-8 nor Windows-1252; name it")
    assert rows(data, encoding=encoding)[-1] == (text, ("b",))


def test_signs_that_two_code_pages_share_do_not_settle_the_encoding():
    text = "text,labels\n" + "the parcel didn’t come today,a\n" * 500 + "Где мой заказ,b\n" * 30
    with pytest.raises(DataError, match="encoding is neither"):
        rows(text.encode("cp1251"))


@pytest.mark.parametrize("n_rows", [1, 200])
@pytest.mark.parametrize(
    "text",
    [
        "charged £5.99 twice",
        "a refund of €20",
        "it’s 25°C – again…",
        "Größe und Maße für Übergänge",
        "¿Dónde está mi pedido?",
        "Não há informação",
        "Tämä sivu ei toimi",
        "l’œuvre est déjà payée",
    ],
)
def test_western_text_is_read_as_windows_1252(text, n_rows):
    data = ("text,labels\n" + f"{text},billing\n" * n_rows).encode("cp1252")
    assert rows(data) == [(text, ("billing",))] * n_rows


@pytest.mark.parametrize("utf8", ["Michał".encode(), "un café".encode() + b" au caf\xe9"])
def test_utf8_within_windows_1252_is_refused(utf8):
    assert_refused(b"text,labels\nun caf\xe9 noir,a\n" + utf8 + b",b\n", 3, "mixes UTF-8")


def test_a_stray_zero_byte_is_no_sign_of_utf16():
    assert rows(b"text,labels\nab\0cd,e\n") == [("ab\0cd", ("e",))]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_live_line_is_given_before_the_next_has_come(encoding, monkeypatch):
    reading, writing = os.pipe()
    with (
        os.fdopen(reading) as stdin,
        ThreadPoolExecutor(1) as thread,
        os.fdopen(writing, "wb", 0) as pipe,
    ):
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write(b"plain\n")
        lines = Lines(Source("-"))
        lines.live = True
        unread = iter(lines)
        assert next(unread) == "plain"
        for text in ("un café noir", "plain again", "déjà payé hier"):
            pipe.write(f"{text}\n".encode(encoding))
            assert thread.submit(next, unread).result(timeout=60) == text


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
