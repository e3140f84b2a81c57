"""Which `Host` and `Origin` are answered: on loopback, behind a proxy and in a container."""

import asyncio
import socket

import pytest
import uvicorn
from support.command import cflda, refusal, sample_tagger
from support.service import in_a_thread

from cflda.serve import make_app

PUBLIC, FOREIGN = "tags.example.org", "other.example"


@pytest.fixture(scope="module")
def app():
    return make_app(sample_tagger("l-lda"))


def status(app, address, **headers):
    """Of a request that an ASGI server says has reached this address. No socket is opened."""
    scope = {"type": "http", "method": "GET", "path": "/model", "query_string": b""}
    scope["server"] = address and (address, 8000)
    scope["headers"] = [(k.replace("_", "-").encode(), v.encode()) for k, v in headers.items()]
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, asyncio.Queue().get, send))
    return sent[0]["status"]


@pytest.mark.parametrize("headers", [{"Host": FOREIGN}, {"Origin": f"https://{FOREIGN}"}])
def test_no_route_answers_another_site(app, headers):
    routes = "/", "/tag", "/explain", "/annif", "/model", "/metrics", "/health", "/openapi.json"
    with in_a_thread(app) as service:
        for route in routes:
            for method in ("GET", "POST"):
                answer = service.ask(method, route, headers=headers, data={"text": "late"})
                assert answer.status_code == 403
                assert FOREIGN in answer.json()["error"]
                assert "--allow-host" in answer.json()["error"]
        own_page = {"Origin": f"http://127.0.0.1:{service.port}"}
        assert service.post("/", headers=own_page, data={"text": "late"}).ok


@pytest.mark.parametrize("address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "/s", None])
def test_only_fixed_names_are_answered_where_the_connection_may_be_local(app, address):
    for host in ("localhost", "LOCALHOST.:80", "a.localhost", "127.0.0.1:9", "[::1]:9", "10.0.0.7"):
        assert status(app, address, host=host) == 200, host
    assert status(app, address) == 200
    for host in (FOREIGN, f"localhost.{FOREIGN}", f"127.0.0.1.{FOREIGN}", "notlocalhost", "[", ""):
        assert status(app, address, host=host, origin=f"http://{host}") == 403, host


@pytest.mark.parametrize("address", ["127.0.0.1", "172.17.0.2"])
def test_only_the_services_own_origin_is_answered(app, address):
    assert status(app, address, host="localhost:8080", origin="http://localhost:8080") == 200
    for origin in ("null", "", "http://localhost:3000", "http://10.0.0.7:8080", "http://["):
        assert status(app, address, host="localhost:8080", origin=origin) == 403, origin
    rewritten = {"host": "127.0.0.1:8000", "origin": f"https://{PUBLIC}"}
    assert status(app, address, **rewritten, sec_fetch_site="same-origin") == 200
    assert status(app, address, **rewritten, sec_fetch_site="same-site") == 403


def test_beyond_loopback_any_name_is_answered_until_names_are_given(app):
    assert status(app, "172.17.0.2", host="tagger:8000") == 200
    named = make_app(sample_tagger("l-lda"), allowed_hosts=["https://Bücher.example:8443/"])
    assert status(named, "172.17.0.2", host="tagger:8000") == 403
    assert status(named, "172.17.0.2", host="xn--bcher-kva.example") == 200
    assert status(named, "172.17.0.2", host="172.17.0.2:8000") == 200


@pytest.mark.parametrize(
    ("options", "answered", "refused"),
    [
        ("", [], [PUBLIC, "tagger"]),
        (f"--allow-host {PUBLIC} --allow-host tagger", [PUBLIC, "tagger:8000"], [FOREIGN]),
        ("--host 0.0.0.0", [PUBLIC, "tagger:8000"], []),
        (f"--host 0.0.0.0 --allow-host {PUBLIC}", [PUBLIC], ["tagger"]),
    ],
)
def test_the_commands_options(model, monkeypatch, options, answered, refused):
    apps, listen = [], socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: listen(("127.0.0.1", 0)))
    monkeypatch.setattr(uvicorn.Server, "run", lambda server, _: apps.append(server.config.app))
    monkeypatch.setattr(uvicorn.Config, "configure_logging", lambda _: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("cflda.web.gate.FAILURES", "unused")
    cflda("serve", model, "--port", 0, *options.split())
    [app] = apps
    for host in (*answered, "localhost:8080", "10.0.0.7:8000"):
        assert status(app, "127.0.0.1", host=host, origin=f"https://{host}") == 200, host
        assert status(app, "127.0.0.1", host=host, origin=f"https://{FOREIGN}") == 403, host
    for host in refused:
        assert status(app, "127.0.0.1", host=host) == 403, host
    rewritten = status(app, "127.0.0.1", host="127.0.0.1:8000", origin=f"https://{PUBLIC}:8443")
    assert rewritten == (200 if PUBLIC in options else 403)


@pytest.mark.parametrize("name", ["", "*.example.org", "a.example,b.example", "a..example"])
def test_what_is_not_a_name_is_refused(model, name):
    assert "not one host's name" in refusal("serve", model, "--allow-host", name)
