"""How much the model does for a request, counted by the texts that it is given."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support.command import LABELS, read_sample, sample_tagger
from support.service import PATIENCE, in_a_thread, wait_until

from cflda import Tagger
from cflda.serve import make_app

SAMPLE = " ".join(read_sample()[0]) * 30
SHORT = "late parcel"


@pytest.fixture
def service():
    with in_a_thread(make_app(sample_tagger("svm"))) as own:
        yield own


def watch(monkeypatch, method):
    """Record the texts of each call of this method. It waits until `may_end` is set."""
    seen, real = SimpleNamespace(calls=[], may_end=threading.Event()), getattr(Tagger, method)

    def watched(tagger, texts, **options):
        seen.calls.append(texts)
        assert seen.may_end.wait(PATIENCE)
        return real(tagger, texts, **options)

    monkeypatch.setattr(Tagger, method, watched)
    return seen


def sent(service, route, body):
    connection = service.begin(len(body), route)
    connection.sendall(body.encode())
    return connection


def n_left(service, route):
    return service.metric(f'cflda_requests_total{{route="{route}",status="499"}}')


@pytest.mark.parametrize("method", ["tag", "explain"])
def test_the_work_ends_with_the_step_in_which_the_client_left(service, monkeypatch, method):
    seen, route, text = watch(monkeypatch, method), f"/{method}", SAMPLE[:60_000]
    with sent(service, route, json.dumps({"texts": [text] * 10})):
        wait_until(lambda: seen.calls)
    try:
        assert [len(texts) for texts in seen.calls] == [1]
        wait_until(lambda: n_left(service, route))
    finally:
        seen.may_end.set()
    service.results(route, text=SHORT)
    assert seen.calls == [[text], [SHORT]]


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [
        ("tag", "/tag", '{"text": "gone"}'),
        ("tag", "/annif", "text=gone"),
        ("explain", "/explain", '{"text": "gone"}'),
        ("explain", "/", "text=gone"),
    ],
)
def test_a_request_that_left_the_queue_is_never_begun(service, monkeypatch, method, route, body):
    seen = watch(monkeypatch, method)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(service.results, f"/{method}", text=SHORT)
        try:
            wait_until(lambda: seen.calls)
            sent(service, route, body).close()
            wait_until(lambda: n_left(service, route))
        finally:
            seen.may_end.set()
        first.result()
    service.results(f"/{method}", text=SHORT)
    assert seen.calls == [[SHORT], [SHORT]]


@pytest.mark.parametrize("method", ["tag", "explain"])
def test_steps_change_no_answer(service, monkeypatch, method):
    texts = [SAMPLE[start : start + 3000] for start in range(0, 4000, 100)]
    alone = [service.results(f"/{method}", text=text)[0] for text in texts]
    seen = watch(monkeypatch, method)
    seen.may_end.set()
    together = service.results(f"/{method}", texts=texts)
    assert together == [result | {"id": n} for n, result in enumerate(alone, 1)]
    assert 1 < len(seen.calls) < len(texts)


def test_a_bad_text_in_a_later_step_is_named_by_its_place_in_the_request(service, monkeypatch):
    monkeypatch.setattr("cflda.formats.limits.MAX_TOKENS", 5)
    answer = service.post("/tag", json={"texts": [" " * 60_000] * 3 + [SAMPLE[:200]]})
    assert answer.json()["error"].startswith("Text 4: ")


def test_too_much_to_explain_is_refused_before_it_is_begun(service, monkeypatch):
    seen, longest = watch(monkeypatch, "explain"), SAMPLE[:100_000]
    seen.may_end.set()
    for rule in ({"top_k": 6}, {"threshold": -1e9}, {"why_not": LABELS}):
        answer = service.post("/explain", json={"texts": [longest] * 9} | rule)
        assert answer.status_code == 413
        assert "come to 5,400,000, over the limit of 5,000,000" in answer.json()["error"]
    answer = service.post("/explain", json={"text": longest + "s"})
    assert answer.status_code == 413
    assert "Text 1 is over the limit of 100,000 characters" in answer.json()["error"]
    assert "no word is marked" in service.post("/", data={"text": longest + "s"}).text
    assert not seen.calls
    assert service.results("/explain", text=longest, top_k=10**6)
    assert service.results("/tag", text=longest + "s")


def test_tagging_stops_once_the_answer_has_too_many_tags(service, monkeypatch):
    monkeypatch.setattr("cflda.serve.work.MOST_TAGS", 12)
    seen = watch(monkeypatch, "tag")
    seen.may_end.set()
    texts = [f"{number} {SAMPLE[:60_000]}" for number in range(10)]
    assert len(service.results("/tag", texts=texts[:2], top_k=6)) == 2
    answer = service.post("/tag", json={"texts": texts, "top_k": 6})
    assert answer.status_code == 413
    assert "over 12 tags" in answer.json()["error"]
    assert {text for call in seen.calls for text in call} == set(texts[:3])
