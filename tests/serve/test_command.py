"""`cflda serve` as a process: a new model, and the end."""

import os
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.command import refusal, sample_tagger
from support.service import as_a_command, wait_until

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


def test_it_says_why_it_cannot_start(model, monkeypatch):
    assert "nothing.cflda" in refusal("serve", "nothing.cflda")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use." in refusal("serve", model, "--port", port)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "cflda[serve]" in refusal("serve", model)
