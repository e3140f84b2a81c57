"""Tens of thousands of labels, on yso-titles: beside Omikuji and napkinXC, on one thread.

Every contender goes from raw text to its best five labels. The peers read word TF-IDF, and each
label's name is one more training document.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

import cflda
from benchmarks import corpora, peers
from benchmarks.harness import Row, alternate, timed
from benchmarks.tables import Table

CORPUS, K = "yso-titles", 5
Tags = list[list[str]]


def measure(rounds: int) -> Iterator[Row]:
    """Also ours on a tenth of the titles, to show how it grows."""
    if not corpora.folder(CORPUS):
        return
    contenders = {"cflda": partial(_ours, 1), "cflda, a tenth of the titles": partial(_ours, 10)}
    for name, contender in (("Omikuji", _omikuji), ("napkinXC", _napkinxc)):
        if peers.available(name.lower()):
            contenders[name] = contender
    yield from alternate(contenders, rounds)


def table(rows: pd.DataFrame) -> Table:
    """The median of each contender's rounds."""
    columns = {
        "p_at_1": ("P@1", ".3f"),
        "ndcg_at_5": ("nDCG@5", ".3f"),
        "recall": ("Shortlist's recall", ".3f"),
        "fit_s": ("Training, s", ".1f"),
        "predict_ms": ("A title, ms", ".2f"),
        "peak_mb": ("Peak MB", ",.0f"),
        "file_mb": ("File MB", ".0f"),
    }
    medians = rows.groupby("contender", sort=False).median()
    lines: Table = [["", *(title for title, _ in columns.values())]]
    for name, row in medians.iterrows():
        cells = (format(row[key], form) for key, (_, form) in columns.items())
        lines.append([name, *(cell.replace("nan", "–") for cell in cells)])
    return lines


def _ours(step: int) -> Row:
    texts, labels, new_texts, truth = _data()
    # Enough labels for a shortlist, so that its kernels are loaded before the clock starts.
    with warnings.catch_warnings(action="ignore"):  # that nearly every label occurs once
        cflda.Tagger(random_state=0).fit(texts[:1000], labels[:1000]).tag(new_texts[:10])
    tagger, fit_s = timed(cflda.Tagger(random_state=0, n_jobs=1).fit, texts[::step], labels[::step])
    tags, seconds = timed(tagger.tag, new_texts, top_k=K)
    listed = tagger.stream(new_texts, threshold=0.0)
    met = sum(len(each.tags.keys() & own) for each, own in zip(listed, truth, strict=True))
    with TemporaryDirectory() as work:
        tagger.save(Path(work, "model.cflda"))
        row = _row(list(map(list, tags)), truth, fit_s, seconds, work)
    return row | {"recall": met / sum(map(len, truth))}


def _omikuji() -> Row:
    peers.use_python_peers()
    import omikuji

    texts, labels, new_texts, truth = _data()
    (words, X, columns, names), counting_s = timed(_features, texts, labels)
    with TemporaryDirectory() as work:
        with (data := Path(work, "train.txt")).open("w") as file:
            print(*X.shape, len(names), file=file)
            for own, row in zip(columns, _pairs(X), strict=True):
                print(",".join(map(str, own)), *(f"{c}:{v:.6f}" for c, v in row), file=file)
        model, fit_s = timed(omikuji.Model.train_on_data, str(data), n_threads=1)
        data.unlink()
        model.save(str(Path(work, "model")))
        model.init_prediction_thread_pool(1)
        model.densify_weights(0.1, 1)  # as its own command does before it predicts

        def predict() -> Tags:
            found = (model.predict(row, top_k=K) for row in _pairs(words.transform(new_texts)))
            return [[names[column] for column, _ in own] for own in found]

        tags, seconds = timed(predict)
        return _row(tags, truth, counting_s + fit_s, seconds, work)


def _napkinxc() -> Row:
    peers.use_python_peers()
    from napkinxc.models import PLT

    texts, labels, new_texts, truth = _data()
    (words, X, columns, names), counting_s = timed(_features, texts, labels)
    with TemporaryDirectory() as work:
        model = PLT(work, threads=1, seed=0)
        fit_s = timed(model.fit, X, columns)[1]
        model.predict(X[:10], top_k=K)  # which loads the model
        found, seconds = timed(lambda: model.predict(words.transform(new_texts), top_k=K))
        tags = [[names[column] for column in own] for own in found]
        return _row(tags, truth, counting_s + fit_s, seconds, work)


def _data() -> tuple[list[str], Tags, list[str], Tags]:
    train, test = corpora.parts(CORPUS)
    return list(train.texts), corpora.label_sets(train), list(test.texts), corpora.label_sets(test)


def _features(texts: list[str], labels: Tags) -> tuple:
    names = sorted({name for own in labels for name in own})
    numbers = {name: number for number, name in enumerate(names)}
    columns = [[numbers[name] for name in own] for own in [*labels, *zip(names)]]
    words = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    return words, words.fit_transform([*texts, *names]).sorted_indices(), columns, names


def _pairs(X: csr_matrix) -> Iterator[list[tuple[int, float]]]:
    rows = X.tolil()
    return (list(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True))


def _row(tags: Tags, truth: Tags, fit_s: float, seconds: float, saved: str) -> Row:
    hits, gains = np.zeros((len(truth), K)), 1 / np.log2(np.arange(K) + 2)
    for row, (given, true) in enumerate(zip(tags, truth, strict=True)):
        hits[row, : len(given)] = [name in true for name in given]
    ideal = gains.cumsum()[[min(len(own), K) - 1 for own in truth]]
    return {
        "p_at_1": hits[:, 0].mean(),
        "ndcg_at_5": (hits @ gains / ideal).mean(),
        "fit_s": fit_s,
        "predict_ms": 1000 * seconds / len(truth),
        "file_mb": sum(path.stat().st_size for path in Path(saved).rglob("*")) / 2**20,
    }
