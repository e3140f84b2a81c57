"""Downloads, against a server on loopback."""

import hashlib
import socket
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from support.loopback import file_server

from cflda.study.steps import download as step
from cflda.study.steps.download import PAUSES, DownloadError, download, file_checksum

CONTENT = b"@relation x\n" * 500
CHECKSUM = "sha256:" + hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("CFLDA_DATA_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("cflda.study.steps.download.PAUSES", (0, 0))
    with file_server() as server:
        server.files["a.arff"] = CONTENT
        yield server


def failure(url, folder):
    """The message of a download that must fail, leave nothing, and say what to do."""
    with pytest.raises(DownloadError) as caught:
        download([url], CHECKSUM, folder / "out/a.arff")
    message = str(caught.value)
    for part in ("Could not get a.arff", url, f"save it as {folder / 'out/by-hand/a.arff'}"):
        assert part in message
    assert not list(folder.glob("out/*"))
    return message


@pytest.mark.parametrize("faults", [[], ["cut"], [503, "cut"], [429]])
def test_it_tries_again(server, tmp_path, faults):
    server.faults["a.arff"] = list(faults)
    download([f"{server.url}/a.arff"], CHECKSUM, tmp_path / "a.arff")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]
    assert server.requests["a.arff"] == len(faults) + 1


@pytest.mark.parametrize(
    ("fault", "cause", "tries"),
    [("cut", "transfer was cut", 3), (500, "answered 500", 3), (404, "answered 404", 1)],
)
def test_it_gives_up(server, tmp_path, fault, cause, tries):
    server.faults["a.arff"] = [fault] * 5
    assert cause in failure(f"{server.url}/a.arff", tmp_path)
    assert server.requests["a.arff"] == tries


def test_a_wrong_checksum(server, tmp_path):
    server.files["a.arff"] = CONTENT + b"\n"
    assert "wrong checksum" in failure(f"{server.url}/a.arff", tmp_path)


@pytest.mark.usefixtures("server")
@pytest.mark.parametrize("silent", [False, True])
def test_a_server_that_refuses_or_never_answers(tmp_path, monkeypatch, silent):
    monkeypatch.setattr("cflda.study.steps.download.TIMEOUTS", (1, 0.05))
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if silent:
            own.listen()
        url = f"http://127.0.0.1:{own.getsockname()[1]}/a.arff"
        assert "can't be reached" in failure(url, tmp_path)


def test_a_mirror_replaces_the_address_under_the_same_checksum(server, tmp_path, monkeypatch):
    url = f"{server.url}/a.arff"
    monkeypatch.setenv("CFLDA_DATA_MIRROR", str(tmp_path))
    assert "has no such file" in failure(url, tmp_path)
    (tmp_path / "a.arff").write_bytes(CONTENT[:-1])
    assert "wrong checksum" in failure(url, tmp_path)
    (tmp_path / "a.arff").write_bytes(CONTENT)
    download([url], CHECKSUM, tmp_path / "out/a.arff")
    assert (tmp_path / "out/a.arff").read_bytes() == CONTENT
    assert not server.requests


def test_the_addresses_are_tried_in_turn_under_the_one_checksum(server, tmp_path):
    server.files |= {"a.arff": b"changed", "by-hash/raw/": CONTENT, "last": CONTENT}
    urls = [f"{server.url}/{name}" for name in ("gone", "a.arff", "by-hash/raw/", "last")]
    download(urls, CHECKSUM, tmp_path / "a.arff")
    assert (tmp_path / "a.arff").read_bytes() == CONTENT
    assert list(server.requests) == ["gone", "a.arff", "by-hash/raw/"]
    with pytest.raises(DownloadError, match=r"gone: .* 404\n.*a\.arff: .* wrong checksum"):
        download(urls[:2], CHECKSUM, tmp_path / "a.arff")


def test_a_copy_in_the_advised_place_is_taken_if_it_is_the_right_one(server, tmp_path):
    (own := tmp_path / "by-hand/a.arff").parent.mkdir()
    own.write_bytes(b"another")
    with pytest.raises(DownloadError, match=r"by-hand/a\.arff: a\.arff has the wrong checksum"):
        download([f"{server.url}/gone"], CHECKSUM, tmp_path / "a.arff")
    own.write_bytes(CONTENT)
    download([f"{server.url}/gone"], CHECKSUM, tmp_path / "a.arff")
    assert (tmp_path / "a.arff").read_bytes() == CONTENT
    assert server.requests["gone"] == 1


def test_the_blob_id_is_gits(tmp_path):
    (tmp_path / "a").write_bytes(b"hello\n")
    expected = "ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin
    assert file_checksum(tmp_path / "a", "git_blob") == f"git_blob:{expected}"


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(step, "PAUSES", PAUSES)
    monkeypatch.setattr(step, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


def test_it_is_patient_and_waits_as_long_as_it_is_asked_to(server, waits, tmp_path):
    in_two_minutes = formatdate(time.time() + 120, usegmt=True)
    server.faults["a.arff"] = [(429, "45"), (503, in_two_minutes), (503, "soon"), 502, "cut", 504]
    download([f"{server.url}/a.arff"], CHECKSUM, tmp_path / "a.arff")
    assert waits == [45, pytest.approx(120, abs=30), 4, 8, 16, 30]
    assert min(step.TIMEOUTS) >= 30


def test_it_does_not_wait_for_hours(server, waits, tmp_path):
    server.faults["a.arff"] = [(429, "7200")]
    assert "asks to wait 7,200 s" in failure(f"{server.url}/a.arff", tmp_path)
    assert not waits


def test_a_proxys_refusal_is_named(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("https_proxy", server.url)
    url = f"{server.url.replace('http', 'https')}/a.arff"
    assert "your proxy refused the request (403)" in failure(url, tmp_path)
