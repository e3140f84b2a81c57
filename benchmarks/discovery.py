"""`discover` beside BERTopic on banking77, and what it finds that a tagger lacks."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

import cflda
from benchmarks import corpora, peers
from benchmarks.harness import Row, alternate, timed
from benchmarks.tables import Table
from cflda.encoders.encoder import Encoder
from cflda.features.sentences import remembering

ENCODER, TEXTS, CATEGORIES, DRAWS = "minilm", 6000, 77, 3
WITHHELD, LABELLED, FIRST = 15, 2000, 20
MANY = 100_000
WARM_UP = 4200  # texts: enough for UMAP to compile the search that it uses for more


def measure(_: int) -> Iterator[Row]:
    """On one thread. Vectors are ready, and each contender has had a run to compile in."""
    if not corpora.folder("banking77"):
        return
    contenders = {"cflda": partial(_ours, ENCODER), "cflda, no encoder": partial(_ours, None)}
    if peers.available("bertopic"):
        contenders["BERTopic"] = _bertopic
    for row in alternate(contenders, 1):
        yield from ({"contender": row["contender"], **draw} for draw in row["draws"])


def _draws() -> Iterator[tuple[list[str], np.ndarray]]:
    train, _ = corpora.parts("banking77")
    for seed in range(DRAWS):
        rows = np.random.default_rng(seed).permutation(len(train.texts))[:TEXTS]
        yield [train.texts[row] for row in rows], train.Y.indices[rows]


def _scores(truth: np.ndarray, found: list[int], seconds: float) -> Row:
    counts = contingency_matrix(truth, found)
    accuracy = counts[linear_sum_assignment(counts, maximize=True)].sum() / len(truth)
    nmi = normalized_mutual_info_score(truth, found)
    return {"nmi": nmi, "accuracy": accuracy, "categories": counts.shape[1], "seconds": seconds}


def _ours(encoder: str | None) -> Row:
    rows = []
    with remembering(1):
        for texts, truth in _draws():
            cflda.discover(texts, CATEGORIES, encoder)
            found, seconds = timed(cflda.discover, texts, CATEGORIES, encoder)
            rows.append(_scores(truth, found.assignments, seconds))
    return {"draws": rows}


def _bertopic() -> Row:
    """Of its ways to assign outliers, and to reach a number of topics, each draw takes the best."""
    os.environ["NUMBA_NUM_THREADS"] = "1"
    peers.use_python_peers()
    from bertopic import BERTopic

    rows, encoder = [], Encoder.named(ENCODER)
    for texts, truth in _draws():
        vectors = encoder.encode(texts, cached=True)
        if not rows:
            BERTopic(language=None).fit(texts[:WARM_UP], vectors[:WARM_UP])
        # Its outliers count as a topic.
        model = BERTopic(language=None, nr_topics=CATEGORIES + 1)
        (topics, _), fit_s = timed(model.fit_transform, texts, vectors)
        ways = [
            timed(model.reduce_outliers, texts, topics, strategy=strategy, embeddings=vectors)
            for strategy in ("embeddings", "c-tf-idf", "distributions")
        ]
        scores = [_scores(truth, found, fit_s + seconds) for found, seconds in ways]
        rows.append(max(scores, key=lambda own: own["nmi"]))
    return {"draws": rows}


def table(rows: pd.DataFrame) -> Table:
    """Each draw's scores, and the median time."""
    lines: Table = [["", "NMI", "Matched accuracy", "Seconds"]]
    for name, own in rows.groupby("contender", sort=False):
        scores = (", ".join(f"{x:.3f}" for x in own[key]) for key in ("nmi", "accuracy"))
        lines.append([name, *scores, f"{own.seconds.median():.1f}"])
    return lines


def measure_gaps(_: int) -> Iterator[Row]:
    """Labels that a tagger was never taught, and then the memory for many texts."""
    if not corpora.folder("banking77"):
        return
    train, _ = corpora.parts("banking77")
    truth, shown = train.Y.indices, []
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        withheld, rows = random.permutation(CATEGORIES)[:WITHHELD], random.permutation(len(truth))
        pool, known = rows[:TEXTS], rows[TEXTS:][:LABELLED]
        known = known[~np.isin(truth[known], withheld)]
        tagger = cflda.Tagger(encoder=ENCODER, random_state=0)
        tagger.fit([train.texts[row] for row in known], [train.labels[n] for n in truth[known]])
        found = np.array(
            cflda.discover([train.texts[row] for row in pool], tagger=tagger).assignments
        )
        first = range(min(FIRST, found.max() + 1))
        commonest = {np.bincount(truth[pool][found == place]).argmax() for place in first}
        shown.append(len(commonest & set(withheld)))
    trial = f"Of {WITHHELD} labels that a tagger lacks, those that lead one of the first {FIRST}"
    yield {"trial": trial, "result": ", ".join(map(str, shown))}
    if corpora.folder("yso-titles"):
        sizes = {f"{size:,}": partial(_many, size) for size in (MANY // 5, MANY)}
        for row in alternate(sizes, 1):
            trial = f"{row['contender']} of yso-titles, with no encoder"
            yield {"trial": trial, "result": f"{row['peak_mb']:,} MB at the peak"}


def _many(size: int) -> Row:
    file = cflda.DataFile(corpora.folder("yso-titles") / "train.jsonl.gz")
    with file.open("ignored") as documents:
        cflda.discover(document.text for document in islice(documents, size))
    return {}
