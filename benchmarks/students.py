"""Quicker taggers: a student beside its teacher and fastText, and the encoder in eight bits."""

from collections.abc import Callable, Iterator
from itertools import product
from statistics import fmean, median
from typing import Any

import numpy as np
import pandas as pd

import cflda
from benchmarks import corpora, peers, text_peers
from benchmarks.few_labels import draw_examples
from benchmarks.harness import Row, timed, timed_steadily
from benchmarks.tables import Table
from cflda.features.sentences import encoding, remembering
from cflda.tagging.descriptions import read_descriptions

ENCODER, EIGHT_BIT, DRAWS = "minilm", "minilm-8bit", 3
TIMED_TEXTS, TURNS = 500, 5
# fastText chooses among these, by its agreement with the teacher on a fifth of the texts.
FASTTEXT_GRID = [
    {"lr": 0.5, "epoch": epochs, "dim": 50, "bucket": 200_000, **features}
    for features in ({}, {"wordNgrams": 2}, {"minn": 3, "maxn": 6})
    for epochs in (25, 75)
]


def measure(_: int) -> Iterator[Row]:
    """One thread. The teacher's other training texts are its unlabelled ones, and the pool."""
    if not corpora.folder("banking77"):
        return
    train, test = corpora.parts("banking77")
    names, chosen = dict.fromkeys(train.labels, ""), None
    for size, draw in product((3, 10), range(DRAWS)):
        texts, labels, pool = draw_examples(train, size, draw)
        teacher, student = _pair(names, (texts, labels), pool)
        setting = {"setting": f"banking77, {size} a label", "draw": draw}
        yield from (setting | row for row in _rows(teacher, student, test, is_timed=not draw))
        if not draw and peers.available("fasttext"):
            with encoding(cached=True):
                taught = labels + [list(tags) for tags in teacher.tag(pool, top_k=1)]
            lines = [
                f"__label__{label} {text_peers.fasttext_text(text)}"
                for [label], text in zip(taught, texts + pool, strict=True)
            ]
            lines = list(np.random.default_rng(0).permutation(lines))
            chosen = chosen or max(FASTTEXT_GRID, key=lambda own: _agreement(lines, own))
            yield setting | _fasttext(text_peers.fit_fasttext(lines, **chosen), student, test)
    folds = [f"fold{number}.json" for number in range(20)]
    descriptions = read_descriptions(corpora.folder("nlupp-banking") / "labels.csv")
    test = corpora.parts("nlupp-banking")[1]
    for draw, fold in enumerate(folds[2:][:DRAWS]):
        pool = corpora.read("nlupp-banking", *(other for other in folds[2:] if other != fold))
        one = corpora.read("nlupp-banking", fold)
        pair = _pair(descriptions, (one.texts, corpora.label_sets(one)), pool.texts)
        setting = {"setting": "nlupp-banking, one fold", "draw": draw}
        yield from (setting | row for row in _rows(*pair, test, is_timed=not draw))


def _pair(descriptions: dict[str, str], labelled: Any, pool: list[str]) -> list[cflda.Tagger]:
    with remembering(1):
        teacher = cflda.Tagger(encoder=ENCODER, descriptions=descriptions, random_state=0, n_jobs=1)
        teacher.fit(*labelled, unlabelled=pool)
        return [teacher, teacher.distill(pool, labelled)]


def _rows(
    teacher: cflda.Tagger, student: cflda.Tagger, test: cflda.Corpus, is_timed: bool
) -> Iterator[Row]:
    some = test.texts[:: max(len(test.texts) // TIMED_TEXTS, 1)]
    for name, tagger in {"teacher": teacher, "student": student}.items():
        with encoding(cached=True):
            row = {"contender": name, "score": _score(tagger, test)}
            row["best_probability"] = tagger.scores(test).max(axis=1).mean()
        if is_timed:
            row["seconds"] = timed_steadily(tagger.tag, some)[1] / len(some)
            row["alone_s"] = _alone(tagger.tag, [[text] for text in some[:100]])
        yield row


def _score(tagger: cflda.Tagger, test: cflda.Corpus) -> float:
    scores = tagger.evaluate(test)
    return scores.precision_at["1"] if test.cardinality == 1 else scores.micro_f1


def _alone(tag: Callable[[Any], Any], inputs: list[Any]) -> float:
    return median(timed(tag, each)[1] for each in inputs)


def _agreement(lines: list[str], settings: dict[str, Any]) -> float:
    held, model = lines[::5], text_peers.fit_fasttext(np.delete(lines, np.s_[::5]), **settings)
    pairs = (line.split(" ", 1) for line in held)
    return fmean(model.f.predict(text, 1, 0.0, "strict")[0][1] == label for label, text in pairs)


def _fasttext(model: Any, student: cflda.Tagger, test: cflda.Corpus) -> Row:
    """It takes turns with the student. Its time includes setting the punctuation apart."""

    def tag(text: str) -> str:
        return model.f.predict(text_peers.fasttext_text(text), 1, 0.0, "strict")[0][1]

    pairs = zip(test.texts, corpora.label_sets(test), strict=True)
    score = fmean(tag(text) == f"__label__{label}" for text, [label] in pairs)
    lists = [[text] for text in test.texts]
    turns = [(_alone(tag, test.texts), _alone(student.tag, lists)) for _ in range(TURNS)]
    ratio = median(ours / theirs for theirs, ours in turns)
    row = {"contender": "fastText", "score": score, "alone_s": median(t for t, _ in turns)}
    return row | {"students_time": ratio}


def table(rows: pd.DataFrame) -> Table:
    """Scores are the mean of the draws, and fastText's is beside the first draw's."""
    lines: Table = [
        ["", "Teacher", "Student", "Speed in a batch", "Student / fastText", "Time alone"]
    ]
    for setting, own in rows.groupby("setting", sort=False):
        means = own.groupby("contender").mean(numeric_only=True)
        first = own[own.draw == 0].set_index("contender")
        cells = [f"{means.score[name]:.3f}" for name in ("teacher", "student")]
        cells.append(f"{means.seconds['teacher'] / means.seconds['student']:.0f}×")
        peer = ["", ""]
        if "fastText" in first.index:
            peer[0] = f"{first.score['student']:.3f} / {first.score['fastText']:.3f}"
            peer[1] = f"{first.students_time['fastText']:.1f}× fastText's"
        lines.append([setting, *cells, *peer])
    return lines


def measure_eight_bits(_: int) -> Iterator[Row]:
    """banking77, on one thread. The time is that of tagging its test part, with no cache."""
    if not corpora.folder("banking77"):
        return
    train, test = corpora.parts("banking77")
    names = dict.fromkeys(train.labels, "")
    for size, encoder in product((3, 10, len(train.texts)), (ENCODER, EIGHT_BIT)):
        for draw in range(DRAWS if size < len(train.texts) else 1):
            tagger = cflda.Tagger(encoder=encoder, descriptions=names, random_state=0, n_jobs=1)
            tagger.fit(*draw_examples(train, size, draw)[:2])
            with encoding(cached=True):
                row = {"size": size, "encoder": encoder, "score": _score(tagger, test)}
            yield row | ({} if draw else {"seconds": timed(tagger.tag, test.texts)[1]})


def eight_bits_table(rows: pd.DataFrame) -> Table:
    lines: Table = [["Examples a label", f"`{ENCODER}`", f"`{EIGHT_BIT}`", "Its speed"]]
    for size, own in rows.groupby("size"):
        full, small = (
            own[own.encoder == name].mean(numeric_only=True) for name in (ENCODER, EIGHT_BIT)
        )
        cells = f"{full.score:.3f}", f"{small.score:.3f}", f"{full.seconds / small.seconds:.1f}×"
        lines.append([size if size <= 10 else "All", *cells])
    return lines
