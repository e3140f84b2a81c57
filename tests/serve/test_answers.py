"""What the routes answer, to good requests and to bad ones."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path

import jsonschema
import pytest
from support.command import LABELS, cflda, read_sample, sample_tagger, write_jsonl
from support.service import in_a_thread

from cflda import Tagger
from cflda.serve import make_app

TEXTS = [*read_sample()[0][:12], "", "😀 Zürich: the invoice\nis wrong", "half a pair \ud83d"]
TEXTS.append("\n\n".join(TEXTS[:3]))


@pytest.fixture(scope="module")
def service():
    with in_a_thread(make_app(sample_tagger("fused"))) as own:
        yield own


@pytest.mark.parametrize(
    ("route", "fields", "command"),
    [
        ("/tag", {}, "predict"),
        ("/tag", {"top_k": 3, "threshold": 0.01}, "predict --top-k 3 --threshold 0.01"),
        ("/tag", {"passages": True}, "predict --passages"),
        ("/explain", {}, "explain --json"),
        ("/explain", {"passages": True}, "explain --json --passages"),
        ("/explain", {"words": 2, "why_not": ["app"]}, "explain --json --words 2 --why-not app"),
    ],
)
def test_the_json_is_the_commands_and_fits_its_description(service, route, fields, command):
    sample_tagger("fused").save("model")
    data = write_jsonl(Path("texts.jsonl"), ({"text": text} for text in TEXTS))
    results = service.results(route, texts=TEXTS, **fields)
    assert results == cflda(*command.split(), "model", data).records
    description = service.get("/openapi.json").json()
    answer = description["paths"][route]["post"]["responses"]["200"]
    schema = answer["content"]["application/json"]["schema"]
    jsonschema.validate({"results": results}, schema | {"components": description["components"]})


def test_requests_that_come_together_each_get_the_taggers_answer(service):
    asked = [(text, top_k) for text in read_sample()[0] for top_k in (None, 2)]
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda own: service.results("/tag", text=own[0], top_k=own[1]), asked)
    for (text, top_k), [answer] in zip(asked, answers, strict=True):
        [tags] = sample_tagger("fused").tag([text], top_k=top_k)
        assert answer == {"id": 1, "labels": list(tags), "scores": pytest.approx(tags, rel=1e-5)}
    assert service.results("/tag", texts=[]) == []


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/tag", b"", 400, "not valid JSON"),
        ("/tag", b'{"text": "\xe9"}', 400, "not valid JSON"),
        ("/tag", b"[" * 100_000, 400, "not valid JSON"),
        ("/tag", ["late"], 422, "must be an object"),
        ("/tag", {}, 422, 'either "text" or "texts"'),
        ("/tag", {"text": "a", "texts": []}, 422, 'either "text" or "texts"'),
        ("/tag", {"texts": "late"}, 422, "texts: Input should be a valid list"),
        ("/tag", {"texts": ["a", None]}, 422, "texts.1: "),
        ("/tag", {"text": "a", "topk": 1}, 422, "topk: "),
        ("/tag", {"text": "a", "\ud83d": 1}, 422, "string"),
        ("/tag", {"text": "a", "top_k": 0}, 422, "top_k: "),
        ("/tag", {"text": "a", "top_k": True}, 422, "top_k: "),
        ("/tag", {"text": "a", "threshold": float("nan")}, 422, "threshold: "),
        ("/tag", {"texts": ["a"] * 1001}, 422, "at most 1000"),
        ("/explain", {"texts": ["a"] * 101}, 422, "at most 100 "),
        ("/explain", {"text": "a", "why_not": ["biling"]}, 422, "no label 'biling'"),
        ("/annif", b"limit=3", 422, "text: Field required"),
        ("/annif", b"text=a&limit=many", 422, "limit: "),
        ("/annif", b"text=caf%E9", 400, "UTF-8"),
        ("/model", {}, 405, "Method Not Allowed"),
        ("/tags", {}, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30].encode("ascii", "replace").decode(),
)
def test_a_bad_request_is_told_why(service, route, body, status, cause):
    answer = service.post(route, data=body if isinstance(body, bytes) else json.dumps(body))
    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_the_card(service):
    assert service.get("/model").json() == json.loads(json.dumps(sample_tagger("fused").card))


def test_annif_gets_the_uris_that_the_model_file_kept():
    uris = {label: f"http://example.org/{number}" for number, label in enumerate(LABELS)}
    Path("vocabulary.tsv").write_text("".join(f"<{uri}>\t{name}\n" for name, uri in uris.items()))
    rows = zip(*read_sample(), strict=True)
    lines = (f"{text}\t{' '.join(f'<{uris[name]}>' for name in own)}\n" for text, own in rows)
    Path("train.tsv").write_text("".join(lines))
    cflda("train", "train.tsv", "--label-names", "vocabulary.tsv", "-m", "l-lda", "-o", "model")
    [tags] = Tagger.load("model").tag(["lost parcel & café"], top_k=2)
    with in_a_thread(make_app("model")) as own:
        assert own.get("/annif").json()["is_trained"]
        answer = own.post("/annif", data={"text": "lost parcel & café", "limit": 2, "project": "p"})
    assert answer.json()["results"] == [
        {"uri": uris[label], "label": label, "score": pytest.approx(score, rel=1e-5)}
        for label, score in tags.items()
    ]


@pytest.mark.parametrize("name", ["svm", "l-lda"])
def test_annif_gets_scores_from_0_to_1_in_the_models_order(name):
    [tags] = sample_tagger(name).tag([TEXTS[0]], top_k=len(LABELS))
    with in_a_thread(make_app(sample_tagger(name))) as own:
        results = own.post("/annif", data={"text": TEXTS[0]}).json()["results"]
    scores = [result["score"] for result in results]
    assert [result["label"] for result in results] == list(tags)
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] <= 1
    if name == "svm":
        assert [score > 0.5 for score in scores] == [margin > 0 for margin in tags.values()]
    else:
        assert scores == pytest.approx(list(tags.values()), rel=1e-5)


@pytest.mark.parametrize(
    ("route", "rule"),
    [("/annif", {"limit": 3}), ("/tag", {"top_k": 3}), ("/explain", {"threshold": 0.0})],
)
def test_drift_shows_by_the_models_thresholds_whatever_a_request_asks_for(route, rule):
    texts = [TEXTS[0], "Quantum zebras yodel"]
    usual, strange = sample_tagger("fused").tag(texts)
    assert not strange
    with in_a_thread(make_app(sample_tagger("fused"))) as own:
        for text in texts:
            fields = {"text": text} | rule
            assert own.post(route, **{"data" if route == "/annif" else "json": fields}).ok
        for series, value in {
            'texts_total{rule="model"}': 2,
            'untagged_texts_total{rule="model"}': 1,
            'best_score_sum{rule="model"}': max(usual.values()),
            'texts_total{rule="request"}': 2,
            'untagged_texts_total{rule="request"}': 0,
        }.items():
            assert own.metric(f"cflda_{series}") == pytest.approx(value), series


def test_the_time_of_loading_is_named_as_a_timestamp(service):
    assert 0 < service.metric("cflda_model_loaded_timestamp_seconds") <= time.time()


def test_the_page_highlights_words_and_keeps_markup_as_text(service):
    assert "<mark" not in service.get("/").text
    markup = "</textarea><img src=x onerror=alert(1)>"
    page = service.post("/", data={"text": f"My invoice is wrong {markup}"}).text
    assert ">invoice</mark>" in page
    assert escape(markup) in page
    assert "<img" not in page
    assert "default-src 'none'" in page
    assert "://" not in page
    assert "not given: needs" in service.post("/", data={"text": "Quantum zebras yodel"}).text


def test_the_metrics_count_what_was_answered():
    tags = sample_tagger("fused").tag([*TEXTS, TEXTS[0]])
    with in_a_thread(make_app(sample_tagger("fused"))) as own:
        own.results("/tag", texts=TEXTS)
        own.results("/explain", text=TEXTS[0], top_k=2)
        own.post("/", data={"text": TEXTS[0]})
        own.post("/tag")
        own.get("/private-words")
        best = [max(given.values()) for given in tags if given]
        assert 0 < len(best) < len(tags)
        for series, value in {
            'requests_total{route="/tag",status="200"}': 1,
            'requests_total{route="/tag",status="400"}': 1,
            'requests_total{route="other",status="404"}': 1,
            'request_seconds_count{route="/tag"}': 2,
            'texts_total{rule="model"}': len(tags),
            'texts_total{rule="request"}': 1,
            'untagged_texts_total{rule="model"}': len(tags) - len(best),
            'tags_total{label="billing",rule="model"}': sum("billing" in given for given in tags),
            'best_score_sum{rule="model"}': sum(best),
        }.items():
            assert own.metric(f"cflda_{series}") == pytest.approx(value), series
