"""A trainer that is only added to the list can do all that docs/architecture.md promises."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from support.command import LABELS, NEW_TICKETS, TICKETS, cflda, read_sample
from support.service import in_a_thread
from support.toy_trainer import THRESHOLD, CentroidTrainer

from cflda import Tagger, load_corpus
from cflda.core.trainers import choice
from cflda.core.trainers.base import Trained
from cflda.errors import ModelFileError
from cflda.features.idle_words import FUNCTION_WORDS
from cflda.serve import make_app

TEXTS, TRUTH = read_sample()
NEW = read_sample(NEW_TICKETS)[0]
Y = np.array([[label in own for label in LABELS] for own in TRUTH])


def tokens(text):
    return re.findall(r"\w+", text.lower())


WORDS = sorted({word for text in TEXTS for word in tokens(text)})


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def vectors(texts):
    return unit(np.array([[own.count(word) for word in WORDS] for own in map(tokens, texts)]))


CENTROIDS = unit(np.array([vectors(TEXTS)[has].mean(axis=0) for has in Y.T]))
SCORES = vectors(NEW) @ CENTROIDS.T
TAGS = [
    {label: score for label, score in zip(LABELS, row, strict=True) if score >= THRESHOLD}
    for row in SCORES
]


def assert_tags(found):
    assert any(TAGS)
    assert found == [pytest.approx(tags, rel=1e-5) for tags in TAGS]


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setattr(choice, "TRAINERS", [*choice.TRAINERS, CentroidTrainer])


@pytest.fixture
def tagger():
    return Tagger(trainer="centroids", random_state=0).fit(load_corpus(TICKETS))


@pytest.fixture
def saved(tagger, tmp_path):
    tagger.save(path := tmp_path / "toy.cflda")
    return path


def test_it_trains_from_python(tagger):
    assert tagger.card["trainer"] == "centroids"
    np.testing.assert_allclose(tagger.scores(NEW), SCORES)
    assert_tags(tagger.tag(NEW))
    assert tagger.tag(["", "zzzz"]) == [{}, {}]


def test_it_trains_from_the_command(tmp_path):
    path = tmp_path / "toy.cflda"
    outcome = cflda("train", TICKETS, "-o", path, "--trainer", "centroids")
    assert "On 120 held-out documents" in outcome.out + outcome.err
    assert "centroids, as it was asked for" in cflda("info", path).out
    assert_tags([record["scores"] for record in cflda("predict", path, NEW_TICKETS).records])


def test_its_estimate_is_from_documents_that_were_held_out(tagger, monkeypatch):
    seen, fit = [], CentroidTrainer.fit

    def watched(self, training_set):
        seen.append(set(training_set.texts))
        return fit(self, training_set)

    monkeypatch.setattr(CentroidTrainer, "fit", watched)
    estimate = tagger.cross_validate(load_corpus(TICKETS))

    X, given = vectors(TEXTS), np.zeros_like(Y)
    for texts in seen:
        kept = np.array([text in texts for text in TEXTS])
        given[~kept] = X[~kept] @ unit(Y[kept].T @ X[kept]).T >= THRESHOLD
    assert estimate.documents == len(TEXTS)
    assert estimate.micro_f1 == pytest.approx(2 * (given & Y).sum() / (given.sum() + Y.sum()))


def test_it_is_loaded_and_unpickled(tagger, saved):
    for copy in Tagger.load(saved), pickle.loads(pickle.dumps(tagger)):
        np.testing.assert_allclose(copy.scores(NEW), SCORES)
        assert copy.card == tagger.card


def test_a_file_that_fails_its_check_is_refused(monkeypatch, tmp_path):
    fit = CentroidTrainer.fit

    def a_word_short(self, training_set):
        predictor = fit(self, training_set).predictor
        return Trained(replace(predictor, centroids=predictor.centroids[:, 1:].copy()))

    monkeypatch.setattr(CentroidTrainer, "fit", a_word_short)
    Tagger(trainer="centroids").fit(TEXTS, TRUTH).save(path := tmp_path / "toy.cflda")
    with pytest.raises(ModelFileError, match="centroids is not an array"):
        Tagger.load(path)


def test_a_word_is_credited_with_its_term_of_the_cosine(tagger):
    explanations = tagger.explain(NEW)
    assert_tags([explanation.tags for explanation in explanations])
    for explanation, vector in zip(explanations, vectors(NEW), strict=True):
        for label in explanation.tags:
            terms = zip(WORDS, vector * CENTROIDS[LABELS.index(label)], strict=True)
            assert explanation.words[label] == pytest.approx({w: t for w, t in terms if t})


def test_top_words_are_the_heaviest_of_those_that_favour_the_label(tagger):
    top = tagger.top_words(3)
    for number, label in enumerate(LABELS):
        weights = np.where(CENTROIDS.argmax(axis=0) == number, CENTROIDS[number], 0)
        weights[np.isin(WORDS, FUNCTION_WORDS)] = 0
        assert top[label] == pytest.approx({WORDS[i]: weights[i] for i in np.argsort(-weights)[:3]})


def test_review_finds_a_wrong_label(saved, tmp_path):
    path = tmp_path / "wrong.csv"
    path.write_text(f"id,text,labels\nwrong,{NEW[3]},quality\n")
    out = cflda("review", saved, path).out
    assert f"account {SCORES[3, LABELS.index('account')]:.2f}" in out
    assert f"only in the data: quality {SCORES[3, LABELS.index('quality')]:.2f}" in out


def test_it_is_served(tagger, saved):
    with in_a_thread(make_app(saved)) as service:
        tagged, explained = (service.results(route, texts=NEW) for route in ("/tag", "/explain"))
    assert_tags([result["scores"] for result in tagged])
    for result, explanation in zip(explained, tagger.explain(NEW), strict=True):
        for label in explanation.tags:
            first = dict(list(explanation.words[label].items())[:6])
            assert result["words"][label] == pytest.approx(first, rel=1e-5)
