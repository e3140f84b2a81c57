"""info, train, evaluate, topics and compare. predict and explain have their own files."""

import gzip
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer
from support.command import (
    LABELS,
    NEW_TICKETS,
    TICKETS,
    cflda,
    read_sample,
    refusal,
    sample_tagger,
    write_jsonl,
)

from cflda import Tagger, load_corpus, make_model
from cflda.cli.options import Training
from cflda.cli.settings import model_params
from cflda.features.counting import Counting
from cflda.models.registry import DEFAULT_MODEL, NAMED_MODELS, NamedModel
from cflda.tagging.trials import random_splits

QUICK = ("--model", "l-lda")


def test_info_counts_what_is_in_the_file():
    texts, labels = read_sample()
    [info] = cflda("info", TICKETS, "--json").records
    assert info["documents"] == len(texts)
    assert info["labels"] == len(LABELS)
    assert info["cardinality"] == pytest.approx(fmean(map(len, labels)))
    assert info["label_counts"] == Counter(label for given in labels for label in given)
    assert f"{info['cardinality']:.2f}" in cflda("info", TICKETS).out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], 5),
        (["--keep-case"], 6),
        (["--strip-accents"], 4),
        (["--drop-numbers"], 4),
        (["--stop-words", "english"], 4),
        (["--min-count", "2"], 2),
        (["--min-documents", "2"], 1),
        (["--max-words", "3"], 3),
    ],
)
def test_counting_options_change_the_vocabulary(options, words):
    data = gzip.compress("text\nThe café café 1987\nthe cafe tea\n".encode())
    [info] = cflda("info", "-", "--json", *options, stdin=data).records
    assert (info["documents"], info["words"], info["unlabelled_documents"]) == (2, words, 2)


def test_reading_options_reach_the_reader():
    Path("odd.dat").write_bytes("k!aa!bb!cc\nx7!süß!tea!p+q\nx8!sour!lime!q\n".encode("cp850"))
    options = "--format csv --encoding cp850 --delimiter ! --text-column aa --text-column bb"
    options += " --label-column cc --label-separator + --id-column k"
    cflda("train", "odd.dat", "-o", "m", *QUICK, *options.split())
    tagger = Tagger.load("m")
    assert tagger.labels == ["p", "q"]
    assert len(tagger.vocabulary) == 4
    assert tagger.explain(["süß"], top_k=2)[0].spans
    records = cflda("predict", "m", "odd.dat", *options.split()).records
    assert [record["id"] for record in records] == ["x7", "x8"]


def test_train_needs_no_options_and_makes_the_folder():
    outcome = cflda("train", TICKETS, "-o", "new/model")
    assert outcome.out == ""
    assert "120 documents" in outcome.err
    assert Tagger.load("new/model").name == DEFAULT_MODEL


def test_the_seed_alone_decides_the_file():
    for name, seed, jobs in [("a", 1, 1), ("b", 1, 2), ("c", 2, 1)]:
        cflda("train", TICKETS, "-o", name, *QUICK, "--seed", seed, "--jobs", jobs)
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_set_changes_parameters():
    settings = ["weighting=idf", "n-sweeps=3", "threshold=.25"]
    options = [part for setting in settings for part in ("--set", setting)]
    [summary] = cflda("train", TICKETS, "-o", "m", *QUICK, *options, "--json").records
    params = Tagger.load("m").estimator.get_params()
    assert (params["weighting"], params["n_sweeps"], params["threshold"]) == ("idf", 3, 0.25)
    assert (summary["model"], summary["documents"]) == ("l-lda", 120)


def test_a_setting_goes_to_the_models_that_have_it():
    params = model_params(["svm", "l-lda"], Training(["tfidf=False", "weighting=None"], seed=4))
    assert params["svm"] == {"tfidf": False, "random_state": 4, "n_jobs": -1}
    assert params["l-lda"] == {"weighting": None, "random_state": 4, "n_jobs": -1}


class Calibrated(type(make_model("svm"))):
    def __init__(self, optimize="micro"):
        self.optimize = optimize


def test_optimize_is_a_parameter_like_any_other(monkeypatch):
    monkeypatch.setitem(sys.modules, "calibrated", sys.modules[__name__])
    monkeypatch.setitem(NAMED_MODELS, "new", NamedModel("calibrated", "Calibrated", {}))
    assert model_params(["new"], Training(optimize="macro"))["new"]["optimize"] == "macro"


def test_evaluate_agrees_with_scikit_learn_and_misses_unseen_labels(model):
    texts, labels = read_sample()
    labels = [[*labels[row], "urgent"] if row < 7 else labels[row - row % 2] for row in range(120)]
    rows = [{"text": text, "labels": given} for text, given in zip(texts, labels, strict=True)]
    data = write_jsonl(Path("test.jsonl"), rows)
    binarizer = MultiLabelBinarizer().fit(labels)
    true = binarizer.transform(labels)
    given = binarizer.transform([r["labels"] for r in cflda("predict", model, data).records])

    outcome = cflda("evaluate", model, data, "--json")
    [result] = outcome.records
    for average in ("micro", "macro"):
        assert result[f"{average}_f1"] == pytest.approx(f1_score(true, given, average=average))
    expected = np.transpose(precision_recall_fscore_support(true, given, zero_division=0))
    for label, row in zip(binarizer.classes_, expected, strict=True):
        found = [result["labels"][label][key] for key in ("precision", "recall", "f1", "support")]
        assert found == pytest.approx(row)
    assert result["unseen_labels"] == ["urgent"]
    assert "urgent" in outcome.err
    assert f"{result['micro_f1']:.3f}" in cflda("evaluate", model, data).out


def test_evaluate_takes_the_rules_of_predict(model):
    [result] = cflda("evaluate", model, TICKETS, "--top-k", 6, "--json").records
    assert result["micro_recall"] == 1


def test_topics_lists_words_by_label(model):
    [top] = cflda("topics", model, "--words", 3, "--json").records
    assert list(top) == LABELS
    assert "parcel" in top["delivery"]
    assert f"delivery  {', '.join(top['delivery'])}\n" in cflda("topics", model, "--words", 3).out


def test_topics_lists_label_topics(model):
    sample_tagger("dep-lda").save("m")
    [topics] = cflda("topics", "m", "--label-topics", "--json").records
    assert {label for topic in topics for label in topic} == set(LABELS)
    assert len(cflda("topics", "m", "--label-topics").out.splitlines()) == len(topics)
    assert "no label topics" in refusal("topics", model, "--label-topics")


def test_compare_gives_what_a_plain_loop_gives():
    options = ["--models", "svm,l-lda", "--splits", 2, "--set", "cost=1", "--min-documents", 2]
    [result] = cflda("compare", TICKETS, *options, "--json").records
    corpus, random = load_corpus(TICKETS), np.random.RandomState(0)
    assert set(result["models"]) == {"svm", "l-lda"}
    runs = result["models"]["svm"]["runs"]
    assert len(runs) == 2
    for run in runs:
        order = random.permutation(120)
        train, test = np.sort(order[:79]), np.sort(order[79:])
        X = corpus.X[:, corpus.X[train].getnnz(axis=0) >= 2]
        svm = make_model("svm", cost=1, random_state=0).fit(X[train], corpus.Y[train])
        expected = f1_score(corpus.Y[test].toarray(), svm.predict(X[test]), average="micro")
        assert run["micro_f1"] == pytest.approx(expected)
    assert result["models"]["svm"]["micro_f1"] == fmean(run["micro_f1"] for run in runs)


def test_compare_chooses_words_on_training_documents_alone():
    [split] = random_splits(load_corpus(TICKETS), 1, 0.75, 0, Counting(min_documents=2))
    assert (split.train.X.shape[0], split.test.X.shape[0]) == (90, 30)
    assert split.train.X.getnnz(axis=0).min() == 2


def test_compare_prints_a_table_and_draws_a_plot():
    pytest.importorskip("matplotlib")
    options = ["-m", "l-lda", "-m", "svm", "--splits", 1, "--proportional", "--plot", "p.svg"]
    table = cflda("compare", TICKETS, *options).out
    assert "proportional" in table
    for row in table.splitlines()[1:3]:
        name, micro_f1, *_ = row.split()
        assert name in Path("p.svg").read_text()
        assert micro_f1 in Path("p.svg").read_text()


def test_progress_shows_only_on_a_terminal(model, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    shown = cflda("evaluate", model, TICKETS, terminal=True)
    assert "Tagging 120" in shown.err
    assert "Tagg" not in shown.out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "Tagg" not in cflda("predict", model, NEW_TICKETS).err
