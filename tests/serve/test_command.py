"""`cflda serve` as a process: a new model, and the end."""

import os
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.command import refusal, sample_tagger
from support.encoders import encoder_copy, needs_encoder
from support.service import as_a_command, wait_until

from cflda import Tagger
from cflda.errors import InputError
from cflda.serve import make_app

TEXT = "My parcel is late, and this is private"


def test_no_request_fails_while_the_model_is_damaged_removed_and_replaced():
    taggers = sample_tagger("l-lda"), sample_tagger("fused")
    old, new = (pytest.approx(tagger.tag([TEXT])[0], rel=1e-5) for tagger in taggers)
    taggers[0].save(path := Path("model"))
    is_over = threading.Event()

    def scores():
        return service.results("/tag", text=TEXT)[0]["scores"]

    def client():
        return [scores() for _ in iter(is_over.is_set, True)]

    with as_a_command(path) as service, ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client) for _ in range(4)]
        try:
            os.truncate(path, path.stat().st_size // 2)
            wait_until(lambda: service.metric("cflda_refused_models_total") == 1)
            path.unlink()
            wait_until(lambda: service.metric("cflda_refused_models_total") == 2)
            assert scores() == old
            taggers[1].save(path)
            wait_until(lambda: scores() == new and "Now serving" in service.log[-1])
        finally:
            is_over.set()
        for answers in (own.result() for own in clients):
            n_old = answers.count(old)
            assert n_old
            assert answers == [old] * n_old + [new] * (len(answers) - n_old)
        assert service.get("/model").json()["specification"] == taggers[1].card["specification"]
    assert ["The old model goes on" in line for line in service.log] == [False, True, True, False]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_sigterm_lets_a_request_finish_and_no_text_is_logged(model):
    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", service.port))

    body = f'{{"text": "{TEXT}"}}'.encode()
    with as_a_command(model) as service:
        service.get("/tag", params={"text": TEXT})
        service.post("/tag", json={"texts": TEXT})
        with service.begin(len(body)) as connection:
            service.process.terminate()
            wait_until(is_closed)
            connection.sendall(body)
            answer = connection.makefile("rb").read()
        assert answer.startswith(b"HTTP/1.1 200")
        assert b'"delivery"' in answer
        assert service.process.wait() == 0
    assert len(service.log) == 1


@needs_encoder
def test_a_moved_encoder_serves_each_version_of_the_model():
    folder = encoder_copy(Path("encoder").absolute())
    for name in ("delivery", "shipping"):
        descriptions = {name: "A parcel is late or lost", "billing": "An invoice is wrong"}
        Tagger(encoder=folder, descriptions=descriptions).fit([], []).save(name)
    folder.rename("moved")
    with as_a_command("delivery", "--encoder", "moved") as service:
        assert service.results("/tag", text=TEXT, top_k=1)[0]["labels"] == ["delivery"]
        Path("shipping").replace("delivery")
        wait_until(lambda: service.log[1:])
        assert service.results("/tag", text=TEXT, top_k=1)[0]["labels"] == ["shipping"]


def test_an_encoder_that_would_not_be_used_is_refused(model):
    assert "trained without an encoder" in refusal("serve", model, "--encoder", "moved")
    with pytest.raises(InputError, match=r"give it to Tagger\.load"):
        make_app(sample_tagger("l-lda"), encoder="moved")


def test_it_says_why_it_cannot_start(model, monkeypatch):
    assert "nothing.cflda" in refusal("serve", "nothing.cflda")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use." in refusal("serve", model, "--port", port)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "cflda[serve]" in refusal("serve", model)
