"""What is said about a download, against a stand-in for Hugging Face on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from cflda.encoders.encoder import Encoder
from cflda.encoders.source import Source
from cflda.errors import InputError

SOURCE = Source("some/model", "0" * 40, {"config.json": ""})


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(self.server.status)
        self.send_header("X-Error-Code", self.server.code)
        self.end_headers()
        self.wfile.write(json.dumps({"id": SOURCE.name, "sha": SOURCE.revision}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        server.status, server.code = 200, ""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield server
        server.shutdown()


def notices(caplog):
    return [record.getMessage() for record in caplog.records if record.name == "cflda"]


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [
        (401, "RepoNotFound", "no model of that name. Check the spelling"),
        (404, "RepoNotFound", "no model of that name. Check the spelling"),
        (403, "", "no model of that name. Check the spelling"),
        (404, "RevisionNotFound", "has no revision v2"),
        (403, "GatedRepo", "is gated"),
    ],
)
def test_a_wrong_name_is_not_blamed_on_the_network(status, code, message, hub, caplog):
    hub.status, hub.code = status, code
    with pytest.raises(InputError, match=message) as caught:
        Encoder.named("some/modle@v2")
    assert "network" not in str(caught.value)
    assert not notices(caplog)


def test_nothing_is_announced_offline(hub, monkeypatch, caplog):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    for opening in (lambda: Encoder.of(SOURCE), lambda: Encoder.named(SOURCE.name)):
        with pytest.raises(InputError, match="not on this machine, and HF_HUB_OFFLINE is set"):
            opening()
    assert not notices(caplog)


def test_nothing_is_announced_without_a_network(hub, caplog):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match="Without a network"):
        Encoder.named(SOURCE.name)
    assert not notices(caplog)


def test_a_download_is_announced_before_it_starts(hub, monkeypatch, caplog):
    def download(*_, **__):
        raise OSError(f"after {len(notices(caplog))} notice")

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(InputError, match="Can't fetch the encoder some/model: after 1 notice"):
        Encoder.of(SOURCE)
    assert notices(caplog) == [f"Downloading the encoder some/model@{'0' * 40} from Hugging Face."]
