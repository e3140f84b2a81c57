"""Results as a notebook shows them, and the progress of a fit."""

import pickle
from html.parser import HTMLParser

import pytest
from support.command import read_sample, sample_tagger

import cflda

pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("ignore:.*was trained on")
MARKUP = "<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def results():
    texts, labels = read_sample()
    texts = [f"{text} {MARKUP}" for text in texts]
    labels = [[f"{MARKUP}{label}" for label in own] for own in labels]
    tagger, weaker = (cflda.Tagger("svm").fit(texts[:n], labels[:n]) for n in (80, 20))
    new = texts[80:], labels[80:]
    explanations = tagger.explain(new[0], top_k=1)
    return {
        "explanation": explanations[0],
        "explanations": explanations,
        "evaluation": tagger.evaluate(*new),
        "review": tagger.review(texts, labels),
        "comparison": cflda.compare({MARKUP: tagger, f"{MARKUP}2": weaker}, *new),
    }


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("explanation", {"label", "score", "word", "credit"}),
        ("explanations", {"document", "label", "word"}),
        ("evaluation", {"label", "f1", "support"}),
        ("review", {"id", "text", "labels", "suggested", "kind", "surprise"}),
        ("comparison", {"model", "micro_f1", "difference", "low", "high", "verdict"}),
    ],
)
def test_each_shows_as_html_with_text_as_text_and_gives_a_frame(results, kind, columns):
    page, frame = Page(results[kind]._repr_html_()), results[kind].to_frame()
    assert MARKUP in page.text
    assert not page.tags & {"img", "script", "body"}
    assert set(frame.columns) >= columns
    assert pickle.loads(pickle.dumps(results[kind])) == results[kind]


def test_the_frames_hold_the_results(results):
    why, scores = results["explanation"], results["evaluation"]
    [label], frame = why.tags, why.to_frame().set_index("word")
    assert frame.credit[frame.credit > 0].to_dict() == why.words[label]
    assert (-frame.credit[frame.credit < 0]).to_dict() == why.against[label]
    assert scores.to_frame().set_index("label").f1[label] == scores.labels[label].f1
    review = results["review"]
    assert len(review.to_frame()) == len(review.mistakes) + len(review.suspects) > 0


def test_long_results_show_their_start(results):
    assert "And 20 more." in results["explanations"]._repr_html_()
    assert len(repr(results["review"])) < 80
    assert len(repr(results["comparison"])) < 800


@pytest.mark.parametrize("model", ["fused", "svm"])
def test_a_fit_reports_its_progress_and_gives_the_same_model(model, capsys):
    seen, (texts, labels) = [], read_sample()
    tagger = cflda.Tagger(model, random_state=0)
    tagger.fit(texts, labels, progress=lambda *state: seen.append(state))
    assert not capsys.readouterr().err
    assert (seen[0][1], seen[-1][1]) == (0, seen[-1][2])
    assert tagger.tag(texts) == sample_tagger(model).tag(texts)
    tagger.fit(texts, labels, progress=True)
    assert capsys.readouterr().err.endswith(": 100%\n")
