"""Peers that tag raw text. Each gives scores for the test texts, and its tuned thresholds."""

import re
import warnings
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import KFold, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

import cflda
from benchmarks.peers import use_python_peers

AUTOTUNE_SECONDS = 300  # its default
FASTTEXT_TUNED = ("lr", "dim", "epoch", "wordNgrams", "minn", "maxn", "bucket")
FASTTEXT_GRID = [
    {"lr": rate, "epoch": epochs, "dim": 50, "bucket": 500_000, **features}
    for features in ({}, {"wordNgrams": 2}, {"minn": 3, "maxn": 6})
    for rate in (0.25, 1.0)
    for epochs in (10, 25, 100)
]
COSTS = (0.1, 0.3, 1, 3)
FEWEST_FOR_OWN_THRESHOLD = 20
Scored = tuple[np.ndarray, np.ndarray | float]


def scikit_learn(train: cflda.Corpus, texts: list[str]) -> Scored:
    """Linear SVMs on word and character n-grams. Cost and thresholds are chosen out of fold."""
    warnings.simplefilter("ignore")  # a fold can lack a rare label
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
    )
    X, Y = features.fit_transform(train.texts), train.Y.toarray() > 0
    folds = list(KFold(3, shuffle=True, random_state=0).split(X))

    def margins(cost: float, rows: np.ndarray | slice, X_new: csr_matrix) -> np.ndarray:
        svms = OneVsRestClassifier(LinearSVC(C=cost, dual=True, tol=0.1, random_state=0))
        found = svms.fit(X[rows], Y[rows]).decision_function(X_new)
        return np.where(Y[rows].any(axis=0), found, -9)

    rows, held = folds[0]
    cost = max(COSTS, key=lambda cost: best_cut(margins(cost, rows, X[held]), Y[held])[0])
    scores = np.zeros(Y.shape)
    for rows, held in folds:
        scores[held] = margins(cost, rows, X[held])
    return margins(cost, slice(None), features.transform(texts)), _thresholds(scores, Y)


def fasttext_tuned(train: cflda.Corpus, texts: list[str]) -> Scored:
    """Settings and threshold are chosen on a fifth of the training part. Then it is fitted on all.

    Its autotuner makes few trials in the time and judges by the best label, so a grid competes.
    """
    rows, held = train_test_split(np.arange(len(train.texts)), test_size=0.2, random_state=0)
    lines, n_labels = fasttext_lines(train), len(train.labels)
    fewer, truth = [lines[row] for row in rows], train.Y[held].toarray()
    loss = "softmax" if has_one_label_each(train) else "ova"

    def trial(settings: dict[str, Any]) -> tuple[float, float, dict[str, Any]] | None:
        try:
            model = fit_fasttext(fewer, loss=loss, **settings)
        except RuntimeError:  # it diverged
            return None
        scores = _fasttext_scores(model, [train.texts[row] for row in held], n_labels)
        f1, cut = best_cut(scores, truth)
        if loss == "softmax":
            f1 = (scores.argmax(axis=1) == truth.argmax(axis=1)).mean()
        return f1, cut, {name: getattr(model.f.getArgs(), name) for name in FASTTEXT_TUNED}

    with TemporaryDirectory() as work:
        (valid := Path(work, "valid.txt")).write_text("".join(lines[row] for row in held), "utf-8")
        autotuning = {"autotuneValidationFile": str(valid), "autotuneDuration": AUTOTUNE_SECONDS}
        trials = [found for found in map(trial, [autotuning, *FASTTEXT_GRID]) if found]
    for _, cut, chosen in sorted(trials, key=itemgetter(0), reverse=True):
        with suppress(RuntimeError):  # a setting can diverge on the whole part alone
            return _fasttext_scores(fit_fasttext(lines, loss=loss, **chosen), texts, n_labels), cut
    raise RuntimeError("fastText diverged with every setting")


def fit_fasttext(lines: list[str], **options: Any) -> Any:
    """A fastText model. With under 11 threads, it would leave some weights uninitialised."""
    use_python_peers()
    import fasttext

    with TemporaryDirectory() as work:
        (path := Path(work, "train.txt")).write_text("".join(lines), encoding="utf-8")
        return fasttext.train_supervised(str(path), thread=12, verbose=0, **options)


def fasttext_lines(corpus: cflda.Corpus) -> list[str]:
    """A corpus in fastText's format."""
    return [
        "".join(f"__label__{column} " for column in row) + fasttext_text(text)
        for row, text in zip(corpus.Y.tolil().rows, corpus.texts, strict=True)
    ]


def fasttext_text(text: str) -> str:
    """One line in lower case, with punctuation set apart, as fastText's tutorial advises."""
    return " ".join(re.findall(r"\w+|\S", text.lower())) + "\n"


def has_one_label_each(corpus: cflda.Corpus) -> bool:
    """Such a corpus is tagged with the best label."""
    return bool((corpus.Y.getnnz(axis=1) == 1).all())


def best_cut(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The best Micro-F1 of any one threshold, and that threshold."""
    precision, recall, cuts = precision_recall_curve(truth.ravel() > 0, scores.ravel())
    f1 = (2 * precision * recall / (precision + recall + 1e-12))[:-1]
    return f1.max(), cuts[f1.argmax()]


def _thresholds(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """One threshold, or one for each common label: whichever carries over between two halves."""

    def both(rows: slice) -> list[np.ndarray]:
        shared = np.full(Y.shape[1], best_cut(scores[rows], Y[rows])[1])
        own = shared.copy()
        for label in np.flatnonzero(Y[rows].sum(axis=0) >= FEWEST_FOR_OWN_THRESHOLD):
            own[label] = best_cut(scores[rows, label], Y[rows, label])[1]
        return [shared, own]

    given = [scores[1::2] >= cuts for cuts in both(slice(0, None, 2))]
    f1 = [(each & Y[1::2]).sum() / (each.sum() + Y[1::2].sum()) for each in given]
    return both(slice(None))[np.argmax(f1)]


def _fasttext_scores(model: Any, texts: list[str], n_labels: int) -> np.ndarray:
    scores = np.zeros((len(texts), n_labels))
    for row, text in enumerate(texts):
        # The wrapper's own `predict` fails with NumPy 2.
        for score, label in model.f.predict(fasttext_text(text), n_labels, 0.0, "strict"):
            scores[row, int(label.removeprefix("__label__"))] = score
    return scores
