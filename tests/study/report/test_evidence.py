import math

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support.report_folder import PUBLISHED, read_csv, write_csv, write_study

import cflda
from cflda.features.corpus import Corpus
from cflda.study.report.evidence import label_fault, traces, word_weights
from cflda.study.report.evidence.gather import gather
from cflda.study.report.render import render
from cflda.study.report.writer import Writer
from cflda.study.steps.store import Data, write_arrays, write_corpus


def corpus_of(X, Y):
    X, Y = csr_matrix(X, dtype=float), csr_matrix(Y, dtype=np.int32)
    return Corpus(X, Y, list(map(str, range(X.shape[1]))), list(map(str, range(Y.shape[1]))))


def test_word_frequencies_on_a_worked_example():
    # In training, word 0 is in one document, of label 1; word 1 in three; word 2 in none.
    X = [[2, 1, 0], [0, 1, 0], [0, 4, 0], [9, 9, 9], [1, 1, 1], [1, 0, 0], [1, 1, 0]]
    Y = [[0, 1], [1, 0], [1, 0], [0, 0], [0, 1], [1, 0], [1, 0]]
    once, thrice = word_weights.by_frequency(corpus_of(X, Y), [(np.arange(4), np.arange(4, 7))])
    rare = 2 * math.log(2) + 0.01
    assert once == pytest.approx(
        {
            "least_documents": 1,
            "words": 1,
            "class_frequency": 1,
            "weight": rare,
            "token_share": 2 / 8,
            "weighted_share": 2 * rare / (2 * rare + 6 * 0.01),
            "training_reliability": 1,
            "held_out_reliability": 1 / 3,
            "commonest_label_reliability": 2 / 3,
        }
    )
    assert (thrice["least_documents"], thrice["weight"]) == (3, 0.01)
    assert (thrice["training_reliability"], thrice["held_out_reliability"]) == (2 / 3, 1 / 2)


def test_each_probe_changes_one_thing():
    # A rare and a common word of one label, a word of both labels, and an unseen word.
    X = [[row == 0, row < 6, 1, 0] for row in range(12)]
    words = word_weights.Words(corpus_of(X, [[r < 6, r >= 6] for r in range(12)]), np.arange(12))
    probes = word_weights.probe_weights(words)
    paper, capped, raised = probes["eq-2"], probes["rare-capped"], probes["low-raised"]
    assert capped[0] / capped[1] < paper[0] / paper[1] == raised[0] / raised[1]
    assert raised[2] / raised[1] > paper[2] / paper[1] == pytest.approx(capped[2] / capped[1])
    assert [capped @ words.tokens, raised @ words.tokens] == pytest.approx(
        [paper @ words.tokens] * 2
    )
    assert probes["rescaled"] @ words.tokens == pytest.approx(words.tokens.sum())
    assert capped[3] == raised[3] == 0


@pytest.mark.parametrize(
    ("scores", "finding"),
    [
        ((0.6, 0.6, 0.6), "lowers Micro-F1 on no data set"),
        ((0.4, 0.48, 0.42), "high weight of rare words on medical (80% of 0.100)"),
        ((0.4, 0.41, 0.52), "overall size on medical (100% of 0.100)"),
        ((0.4, 0.41, 0.4), "to no one cause on medical (10% of 0.100)"),
        ((0.4, 0.3, 0.3), "to no one cause on medical (0% of 0.100)"),
    ],
)
def test_the_stated_cause_follows_the_probes(tmp_path, scores, finding):
    study = write_study(tmp_path, datasets=["medical"], splits=1)
    names = ("none", "low-raised", "eq-2", "rare-capped", "rescaled")
    write_csv(
        tmp_path / "evidence" / "weight-probes.csv",
        [
            {"dataset": "medical", "probe": name, "split": 0, "micro_f1": score}
            for name, score in zip(names, (0.5, 0.2, *scores), strict=True)
        ],
    )
    assert finding in Writer(study).say("probes")


def test_a_trace_is_the_log_likelihood_of_a_token():
    # With one label a document, every chain has the same z: label 0 has "aab" and label 1 has "b".
    X, Y = csr_matrix([[2.0, 1], [0, 1]]), csr_matrix(np.eye(2, dtype=np.int32))
    model = cflda.LabeledLDA(label_word_prior=1, threshold=0.5, random_state=0).fit(X, Y)
    (fit,) = traces.training_trace(model, X, Y, [2])
    np.testing.assert_allclose(fit, math.log((1 / 2 * 2 / 3 * 1 / 4) * (1 / 2)) / 4, rtol=1e-6)
    (fit,) = traces.testing_trace(model, X[:1], [3])
    chances = model.last_states(X[:1])[:, 0] @ [[3 / 5, 2 / 5], [1 / 3, 2 / 3]]
    np.testing.assert_allclose(fit, np.log(chances) @ [2, 1] / 3, rtol=1e-6)


def test_a_planted_label_shift_goes_from_the_corpus_to_the_page(tmp_path):
    rng = np.random.default_rng(0)
    Y = np.eye(4)[rng.choice(4, 240, p=[0.4, 0.1, 0.3, 0.2])]
    X = np.hstack([Y * 0.9, rng.random((240, 20)) < 0.05, np.zeros((240, 1))])
    with_first_label = Y[120:, 0].sum()
    X[120:, -1], Y[120:] = Y[120:, 0], np.hstack([Y[120:, 1:], np.zeros((120, 1))])
    corpus, splits = tmp_path / "rcv1subset1.npz", tmp_path / "splits.npz"
    write_corpus(corpus, corpus_of(X, Y))
    write_arrays(splits, train=[np.arange(0, 240, 2)], test=[np.arange(1, 240, 2)])

    parts = [tmp_path / "fault.json", tmp_path / "weights.json"]
    label_fault.measure(Data.read(corpus), 120, parts[0])
    word_weights.measure(Data.read(corpus, splits, "tfidf"), parts[1])
    gather(parts, tmp_path / "evidence")
    write_study(tmp_path, datasets=["rcv1subset1"], runs=[("svm", "", "")], splits=1)
    render(tmp_path, PUBLISHED, tmp_path, figures=True)

    facts = {row["measure"]: row for row in read_csv(tmp_path / "evidence/rcv1subset1-fault.csv")}
    assert float(facts["last_word_later"]["distributed"]) == with_first_label
    across = facts["earlier_on_later"]
    assert float(across["distributed"]) < 0.1 < 0.9 < float(across["repaired"])
    text = (tmp_path / "README.md").read_text(encoding="utf-8")
    assert "So the later labels stand one column too far left" in text
    assert "Which part of it moves the scores" in text
    assert (tmp_path / "figures/weight-by-frequency.svg").is_file()
