"""The token, the limits, and one request's bearing on others."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support.command import sample_tagger
from support.service import PATIENCE, in_a_thread, wait_until

from cflda import Tagger
from cflda.errors import InputError
from cflda.serve import batching, make_app
from cflda.serve.batching import Batcher
from cflda.web import gate

BODY = b'{"text": "late parcel"}'


def serving(**limits):
    return in_a_thread(make_app(sample_tagger("l-lda"), **limits))


def test_every_route_but_health_needs_the_token(monkeypatch):
    monkeypatch.setenv("CFLDA_TOKEN", "sesame\n")
    with serving() as service:
        assert service.get("/health").status_code == 200
        for route in ("/", "/tag", "/explain", "/annif", "/model", "/metrics", "/openapi.json"):
            assert {service.ask(how, route).status_code for how in ("GET", "POST")} == {401}
        for wrong in ("sesame", "Bearer", "Bearer sesam", "Bearer sésame", "Basic sesame"):
            assert service.post("/tag", headers={"Authorization": wrong}).status_code == 401
        assert service.get("/", auth=("sesame", "")).headers["WWW-Authenticate"].startswith("Basic")
        assert service.post("/tag", data=BODY, headers={"Authorization": "Bearer sesame"}).ok
        assert service.get("/openapi.json", auth=("anyone", "sesame")).json()["security"]
    monkeypatch.setenv("CFLDA_TOKEN", "")
    with pytest.raises(InputError, match="CFLDA_TOKEN is empty"):
        serving()


def test_two_values_for_one_field_are_refused():
    with serving() as service:
        for route, body in [("/tag", '{"text": "a", "text": "b"}'), ("/annif", "text=a&text=b")]:
            answer = service.post(route, data=body)
            assert answer.status_code == 422
            assert "text: it is given twice" in answer.json()["error"]
        assert service.post("/annif", data="text=a&text=a&project=x&project=y").ok


def test_a_body_over_the_limit_is_refused_whether_or_not_it_gives_its_length():
    with serving(max_bytes=len(BODY)) as service:
        assert service.post("/tag", data=BODY).ok
        assert service.post("/tag", data=iter([BODY[:5], BODY[5:]])).ok
        for body in (BODY + b" ", BODY * 200_000, iter([BODY, b" "])):
            answer = service.post("/tag", data=body)
            assert answer.status_code == 413
            assert f"limit of {len(BODY)} bytes" in answer.json()["error"]


def test_a_body_that_stalls_or_breaks_off_gives_up_its_place(monkeypatch):
    with serving(max_queue=1) as service:
        with service.begin(100):
            assert service.post("/tag", data=BODY).status_code == 503
        wait_until(lambda: service.metric('cflda_requests_total{route="/tag",status="499"}'))
        with monkeypatch.context() as patch:
            patch.setattr(gate, "SECONDS_FOR_A_BODY", 0.2)
            with service.begin(100) as connection:
                assert b" 408 " in connection.recv(1000)
        assert service.post("/tag", data=BODY).ok


def test_a_slow_request_fills_only_its_own_queue(monkeypatch):
    has_begun, may_end, explain = threading.Event(), threading.Event(), Tagger.explain

    def slowly(*arguments, **options):
        has_begun.set()
        assert may_end.wait(PATIENCE)
        return explain(*arguments, **options)

    with serving(max_queue=1) as service, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(Tagger, "explain", slowly)
        slow = pool.submit(service.post, "/explain", data=BODY)
        assert has_begun.wait(PATIENCE)
        refused = service.post("/explain", data=BODY)
        others = service.get("/health"), service.post("/tag", data=BODY)
        may_end.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert all(answer.ok for answer in (*others, slow.result()))


def test_a_failure_is_logged_without_its_text(monkeypatch, caplog):
    def fail(_, texts, **options):
        raise KeyError(texts[0])

    with serving() as service:
        monkeypatch.setattr(Tagger, "tag", fail)
        answer = service.post("/tag", data=BODY)
    assert answer.status_code == 500
    assert "KeyError" in caplog.text
    assert "in fail" in caplog.text
    assert "parcel" not in caplog.text + answer.text


def test_waiting_requests_share_a_call_and_a_bad_one_fails_alone():
    calls = []

    def work(texts, factor):
        calls.append(texts)
        return [factor * int(text) for text in texts]

    async def together(*jobs):
        batcher = Batcher(work)
        return await asyncio.gather(
            *(batcher.run(*job, sum) for job in jobs), return_exceptions=True
        )

    assert asyncio.run(together((["1", "2"], 1), (["3"], 10), (["4"], 1))) == [3, 30, 4]
    assert calls == [["1", "2", "4"], ["3"]]
    first, bad, last = asyncio.run(together((["1"], 1), (["x"], 1), (["4"], 1)))
    assert (first, type(bad), last) == (1, ValueError, 4)


def test_only_a_call_like_a_quick_one_is_made_in_the_event_loop(monkeypatch):
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(batching, "time", clock)

    def work(texts, seconds_a_text):
        clock.now += seconds_a_text * len(texts)
        return [threading.current_thread() is threading.main_thread()] * len(texts)

    calls = [
        (["a"], 1, False),  # nothing is known yet
        (["a"] * 9, 1, True),
        (["a" * 100], 1, False),
        ([""] * 10, 1, False),
        ([""], 1, False),  # the last one was slow
        (["a"], 1, True),
        (["a"], 2, False),
    ]

    async def in_turn():
        batcher = Batcher(work, quick_seconds=10)
        return [await batcher.run(texts, options, all) for texts, options, _ in calls]

    assert asyncio.run(in_turn()) == [is_in_loop for *_, is_in_loop in calls]
