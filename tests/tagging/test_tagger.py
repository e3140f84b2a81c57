"""The library that the command is a layer over."""

import pickle
from dataclasses import replace
from itertools import islice, pairwise, repeat

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from support.command import LABELS, NEW_TICKETS, TICKETS, read_sample, sample_tagger

from cflda import (
    MODEL_NAMES,
    CfldaError,
    DataFile,
    LabeledLDA,
    Tagger,
    Tokenizer,
    load_corpus,
    make_model,
)

TEXTS, TRUE = read_sample()
NEW, _ = read_sample(NEW_TICKETS)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_tags_are_the_estimators_predictions_by_name(name):
    tagger, corpus = sample_tagger(name), load_corpus(TICKETS)
    tags = tagger.tag(TEXTS)
    assert tagger.tag(corpus) == tags
    given = MultiLabelBinarizer(classes=LABELS).fit_transform(
        tagger.tag(replace(corpus, texts=None))
    )
    assert np.array_equal(given, tagger.estimator.predict(corpus.X))
    assert tagger.evaluate(corpus) == tagger.evaluate(TEXTS, TRUE)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_every_model_gives_telling_words(name):
    tagger = sample_tagger(name)
    top = tagger.top_words(4)
    assert {"parcel", "tracking"} & set(top["delivery"])
    assert {"return", "exchange"} & set(top["returns"])
    [why] = tagger.explain(["The parcel is with the courier and the driver."], top_k=1)
    assert list(why.tags) == ["delivery"]
    assert next(iter(why.words["delivery"])) in {"parcel", "courier", "driver"}


def test_a_topic_models_common_words_give_way():
    tagger = sample_tagger("l-lda")
    assert "the" in np.array(tagger.vocabulary)[tagger.estimator.components_.argmax(axis=1)]
    assert "the" not in {w for top in tagger.top_words(5).values() for w in top}
    [why] = tagger.explain(["the " * 10 + "parcel courier"], top_k=6)
    assert set(list(why.words["delivery"])[:2]) == {"parcel", "courier"}


def test_fitting_again_forgets_all_and_one_label_is_enough():
    tagger = Tagger("l-lda")
    for word in ("aa", "bb"):
        tagger.fit([f"{word} {word} cc"], [["only"]])
        assert list(tagger.top_words()["only"]) == [word, "cc"]


def test_each_word_goes_to_the_tag_that_it_gives_most():
    text = "My PASSWORD, İ and the late Parcel"
    [why] = sample_tagger("l-lda").explain([text], top_k=2)
    owners = {text[span.start : span.end]: span.label for span in why.spans}
    assert (owners["PASSWORD"], owners["Parcel"]) == ("account", "delivery")
    for word, label in owners.items():
        credits = {tag: words.get(word.lower(), 0) for tag, words in why.words.items()}
        assert credits[label] == max(credits.values())
    assert max(span.strength for span in why.spans) == 1


def test_chinese_highlights_never_overlap():
    tagger = Tagger("l-lda", random_state=0)
    tagger.fit(["包裹丢了", "包裹迟到", "发票错误", "需要发票"], [["物流"]] * 2 + [["账单"]] * 2)
    [why] = tagger.explain(["我的包裹和发票"], top_k=2)
    assert all(left.end <= right.start for left, right in pairwise(why.spans))
    for label, word in [("物流", "包裹"), ("账单", "发票")]:
        assert "".join(why.text[s.start : s.end] for s in why.spans if s.label == label) == word


def test_label_topics_are_the_estimators_by_name():
    tagger = sample_tagger("dep-lda")
    found = [[topic[label] for label in LABELS] for topic in tagger.label_topics(len(LABELS))]
    assert np.allclose(found, tagger.estimator.topic_label_)


def test_a_corpus_brings_its_tokenizer():
    corpus = load_corpus(TICKETS, tokenizer=Tokenizer(lowercase=False))
    tagger = Tagger("svm").fit(corpus)
    assert tagger.tag(TEXTS) == tagger.tag(corpus)
    assert tagger.tag(["PARCEL"], top_k=6) == tagger.tag([""], top_k=6)
    assert sample_tagger("svm").tag(corpus) == sample_tagger("svm").tag(TEXTS)
    with pytest.raises(CfldaError, match="different tokenizers"):
        sample_tagger("svm").tag(replace(corpus, texts=None))


def test_a_corpus_is_matched_by_name():
    tagger = sample_tagger("svm")
    assert tagger.tag(load_corpus(NEW_TICKETS), top_k=6) == tagger.tag(NEW, top_k=6)


def test_a_given_estimator_is_copied_and_any_iterable_will_do():
    estimator = LabeledLDA(random_state=0)
    tagger = Tagger(estimator, n_sweeps=5).fit(iter(TEXTS), map(set, TRUE), min_count=5)
    assert (tagger.name, tagger.estimator.n_sweeps) == ("LabeledLDA", 5)
    assert not hasattr(estimator, "classes_")
    assert len(tagger.vocabulary) < 100
    assert pickle.loads(pickle.dumps(tagger)).tag(np.array(NEW)) == tagger.tag(NEW)
    assert tagger.tag([]) == tagger.explain([]) == []


@pytest.mark.parametrize(
    "mistake",
    [
        lambda _: Tagger().tag(NEW),
        lambda _: Tagger(CountVectorizer()),
        lambda _: Tagger(LabeledLDA(), sweeps=1),
        lambda _: Tagger().fit(TEXTS),
        lambda _: Tagger().fit(TEXTS, TRUE[1:]),
        lambda tagger: tagger.evaluate(["aa", "bb"], [[0, 1, 0], [1, 0, 0]]),
        lambda _: Tagger().fit(load_corpus(TICKETS), TRUE),
        lambda _: Tagger().fit(load_corpus(TICKETS), min_count=2),
        lambda _: Tagger().fit(replace(load_corpus(TICKETS), labels=["same"] * 6)),
        lambda tagger: tagger.tag("one text, which would be read as letters"),
        lambda tagger: tagger.tag(["fine", 3]),
        lambda tagger: tagger.tag(NEW, top_k=0),
        lambda tagger: tagger.top_words(-1),
        lambda tagger: tagger.label_topics(),
    ],
)
def test_mistakes_raise_our_own_errors(mistake):
    with pytest.raises(CfldaError):
        mistake(sample_tagger("l-lda"))


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_estimators_work_in_a_pipeline_and_a_grid_search(name):
    pipeline = Pipeline([("counts", CountVectorizer()), ("model", make_model(name))])
    grid = {"model__random_state": [0]}
    halves = [(np.arange(60), np.arange(60, 120))]
    search = GridSearchCV(clone(pipeline), grid, scoring="f1_micro", cv=halves, error_score="raise")
    search.fit(TEXTS, MultiLabelBinarizer().fit_transform(TRUE))
    assert search.best_score_ > 0.2
    assert np.array_equal(pickle.loads(pickle.dumps(search)).predict(NEW), search.predict(NEW))


@pytest.mark.parametrize(
    ("mistake", "released_type", "words"),
    [
        (lambda t: t.save(TICKETS / "m"), FileExistsError, "tickets.csv is a file, not a folder"),
        (lambda t: t.save(TICKETS / "a" / "m"), NotADirectoryError, "tickets.csv is a file"),
        (lambda t: t.save(None), TypeError, "path must be"),
        (lambda _: Tagger.load(3), TypeError, "path must be"),
        (lambda _: Tagger.load("m", n_jobs="all"), ValueError, "n_jobs must be"),
        (lambda _: Tagger().fit(TEXTS, TRUE, min_df=2), TypeError, "mean 'min_documents'"),
        (lambda _: Tagger().fit(TEXTS, TRUE, stop_words=[]), TypeError, "mean 'tokenizer'"),
        (lambda _: Tagger().fit(TEXTS, TRUE, tokenizer=str.split), AttributeError, "Tokenizer"),
        (lambda _: load_corpus(TICKETS, text_column="text"), TypeError, "mean 'text_columns'"),
        (lambda _: load_corpus(TICKETS, sep=";"), TypeError, "mean 'delimiter'"),
        (lambda _: load_corpus(TICKETS, encoding=8), TypeError, "encoding must be"),
        (lambda _: load_corpus(None), TypeError, "path must be"),
        (lambda _: Tagger("l-lda", n_sweep=2), ValueError, "mean 'n_sweeps'"),
        (lambda _: Tagger(LabeledLDA(), seed=2), ValueError, "mean 'random_state'"),
        (lambda _: Tagger(random_state="a").fit(TEXTS, TRUE), ValueError, "random_state must"),
        (lambda _: Tagger(random_state=-1).fit(TEXTS, TRUE), ValueError, "random_state must"),
    ],
)
def test_an_error_is_ours_and_the_type_that_the_release_raised(mistake, released_type, words):
    with pytest.raises(CfldaError, match=words) as caught:
        mistake(sample_tagger("l-lda"))
    again = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(again, released_type)
    assert str(again) == str(caught.value)


def test_a_stream_reads_only_as_far_as_it_is_asked():
    tagger = sample_tagger("svm")
    [first] = islice(tagger.stream(repeat(NEW[0])), 1)
    assert first == (1, tagger.tag(NEW)[0], None)
    [second] = tagger.stream(DataFile(NEW_TICKETS), ids="N2", explain=True)
    assert second.explanation == tagger.explain(NEW)[1]


def test_a_data_file_does_for_texts_everywhere():
    tagger = Tagger("svm", random_state=0).fit(DataFile(TICKETS))
    assert tagger.tag(DataFile(NEW_TICKETS)) == sample_tagger("svm").tag(NEW)
    assert tagger.evaluate(DataFile(TICKETS)) == tagger.evaluate(TEXTS, TRUE)


def test_a_corpus_with_other_counts_drops_its_texts():
    corpus = load_corpus(TICKETS)
    assert replace(corpus, Y=corpus.Y[::-1]).texts == TEXTS
    assert replace(corpus, X=corpus.X[::-1]).texts is None
