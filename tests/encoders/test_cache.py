"""The cache of vectors saves work, and never changes a result or stops a job."""

import os
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support.encoders import needs_encoder, tiny_encoder

from cflda.encoders.cache import VectorCache
from cflda.encoders.encoder import Encoder
from cflda.encoders.runtimes import OnnxRuntime

TEXTS = ["my card", "my dog barks", "lost"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CFLDA_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir(0o755)
    return tmp_path / "cache"


@pytest.fixture
def encode(home, tmp_path):
    """Encode as a new job would."""
    folder = tiny_encoder(tmp_path / "encoder")
    return lambda texts=TEXTS: Encoder.named(folder).encode(texts, cached=True)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that went through the network."""
    texts, vectors = [], OnnxRuntime.vectors
    monkeypatch.setattr(
        OnnxRuntime, "vectors", lambda *given: texts.extend(given[1]) or vectors(*given)
    )
    return texts


def database(home):
    [path] = [path for path in home.rglob("*") if path.is_file()]
    return path


def test_it_saves_encoding_again(encode, encoded, home):
    first, again = encode(["dog", "card", "dog"]), encode(["card", "barks"])
    assert encoded == ["dog", "card", "barks"]
    assert np.array_equal(again[0], first[1])
    assert b"barks" not in database(home).read_bytes()


@needs_encoder
def test_a_partly_filled_cache_gives_the_same_bits(home):
    minilm, texts = Encoder.named("minilm"), [f"Where is my card number {n}?" for n in range(20)]
    minilm.encode(texts[::7], cached=True)
    assert np.array_equal(minilm.encode(texts, cached=True), minilm.encode(texts))


def test_it_keeps_to_its_size_and_to_its_encoder(home, monkeypatch):
    monkeypatch.setenv("CFLDA_CACHE_MB", "1")
    cache = VectorCache(b"one")
    for start in (0, 500, 1000):
        cache.put({str(n): np.full(384, n, np.float32) for n in range(start, start + 500)})
    assert 0.9 * 10**6 < database(home).stat().st_size <= 10**6
    assert {text: row[0] for text, row in cache.get(["0", "1499"]).items()} == {"1499": 1499}
    assert not VectorCache(b"other").get(["1499"])


def test_a_flipped_bit_in_a_vector_is_noticed(encode, home):
    right = encode()
    data = bytearray(database(home).read_bytes())
    data[data.index(right[1].tobytes()) + 3] ^= 0x40
    database(home).write_bytes(data)
    assert np.array_equal(encode(), right)


def test_a_flipped_bit_anywhere_changes_nothing(home):
    vectors = {text: np.full(4, len(text), np.float32) for text in TEXTS}
    VectorCache(b"one").put(vectors)
    path, random = database(home), np.random.default_rng(0)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for place in random.choice(np.flatnonzero(whole), 100):
        damaged = whole.copy()
        damaged[place] ^= 1 << int(random.integers(8))
        path.write_bytes(damaged.tobytes())
        cache = VectorCache(b"one")
        assert all(np.array_equal(row, vectors[text]) for text, row in cache.get(TEXTS).items())
        cache.put(vectors)


def test_a_ruined_cache_is_started_again(encode, encoded, home, caplog):
    right = encode()
    database(home).write_text("not a database" * 100)
    for _ in range(3):
        assert np.array_equal(encode(), right)
    assert len(encoded) == 3 * len(TEXTS)  # The last job found them all.
    assert len(caplog.messages) == 1
    assert "without the cache" in caplog.text


@pytest.mark.parametrize("lock", ["EXCLUSIVE", "IMMEDIATE"])
def test_a_lock_is_waited_for_briefly_and_once(lock, encode, home, tmp_path, monkeypatch, caplog):
    right, connect, waits = encode(), sqlite3.connect, []

    def impatient(path, timeout, **options):
        waits.append(timeout)
        return connect(path, timeout=0, **options)

    with closing(connect(database(home))) as other:
        other.execute(f"BEGIN {lock}")
        monkeypatch.setattr(sqlite3, "connect", impatient)
        encoder = Encoder.named(tmp_path / "encoder")
        for _ in range(3):
            assert np.array_equal(encoder.encode(TEXTS, cached=True), right)
    assert waits == [1]
    assert "locked" in caplog.text
    assert database(home).stat().st_size


@pytest.mark.parametrize("pragma", ["query_only = ON", "max_page_count = 1"], ids=["read", "full"])
def test_a_cache_that_cannot_be_written_stops_nothing(pragma, encode, home, monkeypatch, caplog):
    right, connect = encode(), sqlite3.connect

    def limited(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA {pragma}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    assert np.array_equal(encode([*TEXTS, *map(str, range(500))])[:3], right)
    assert len(caplog.messages) == 1
    assert database(home).stat().st_size


def test_a_file_in_the_folders_place_stops_nothing(encode, home, caplog):
    home.rmdir()
    home.touch()
    assert encode().shape == (3, 6)
    assert "without the cache" in caplog.text


def test_an_entry_is_never_unpickled(encode, home, monkeypatch):
    right, loaded = encode(), []
    with closing(sqlite3.connect(database(home))) as connection, connection:
        connection.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps([1])])
    monkeypatch.setattr(pickle, "load", loaded.append)
    assert np.array_equal(encode(), right)
    assert not loaded


def test_only_its_owner_can_read_it_and_an_old_one_is_removed(encode, home):
    (home / "vectors.sqlite").touch(0o644)
    umask = os.umask(0)
    try:
        encode()
    finally:
        os.umask(umask)
    assert sorted(path.stat().st_mode & 0o777 for path in home.rglob("*")) == [0o600, 0o700]
