"""Tagging from few labels or none, and what a sentence encoder adds with many."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import cflda
from benchmarks import corpora
from benchmarks.data import WORK
from benchmarks.harness import Row, alternate, timed
from benchmarks.tables import Table
from cflda.features.sentences import encoding
from cflda.tagging.descriptions import read_descriptions

ENCODER, DRAWS = "minilm", 3
# By name: the encoder, whether the other training texts are unlabelled, and the examples a label.
SETTINGS = {
    "`minilm`": (ENCODER, False, (0, 1, 3, 5, 10)),
    "`minilm`, with unlabelled texts": (ENCODER, True, (0, 3, 5, 10)),
    "No encoder": (None, False, (0, 1, 3, 10)),
}
CORPORA = ("banking77", "nlupp-banking", "goemotions", "reuters", "yso-titles")
PEER_EXAMPLES, SINGLE_TEXTS, THREADS = 5, 300, 2
# Pairs for each example. SetFit's paper has 20; its default of all pairs would take hours.
SETFIT_ITERATIONS = 20


def measure(_: int) -> Iterator[Row]:
    """banking77 by examples a label, and nlupp-banking from no fold and from one."""
    if not corpora.folder("banking77"):
        return
    train, test = corpora.parts("banking77")
    for setting, (encoder, has_unlabelled, sizes) in SETTINGS.items():
        for size in sizes:
            for seed in range(DRAWS if size else 1):
                texts, labels, others = draw_examples(train, size, seed)
                tagger = _tagger(encoder, dict.fromkeys(train.labels, ""))
                tagger.fit(texts, labels, unlabelled=others if has_unlabelled else None)
                row = {"corpus": "banking77", "setting": setting, "size": size, "draw": seed}
                yield row | _scores(tagger, test)
    folds = [f"fold{number}.json" for number in range(20)]
    test = corpora.read("nlupp-banking", *folds[10:])
    descriptions = read_descriptions(corpora.folder("nlupp-banking") / "labels.csv")
    for setting, encoder in (("No encoder", None), ("`minilm`", ENCODER)):
        for size, draw in [(0, 0), *((1, draw) for draw in range(DRAWS))]:
            given = [corpora.read("nlupp-banking", folds[draw])] if size else [[], []]
            row = {"corpus": "nlupp-banking", "setting": setting, "size": size, "draw": draw}
            yield row | _scores(_tagger(encoder, descriptions).fit(*given), test)


def measure_encoder(_: int) -> Iterator[Row]:
    """Whole training parts, with and without the encoder, each in a process of its own."""
    for name in filter(corpora.folder, CORPORA):
        contenders = {own or "none": partial(_whole, name, own) for own in (None, ENCODER)}
        yield from alternate(contenders, 1, corpus=name)


def measure_setfit(_: int) -> Iterator[Row]:
    """All have the same draws and threads. Nothing comes from the cache of vectors."""
    if not corpora.folder("banking77") or (python := _setfit_python()) is None:
        return
    train, test = corpora.parts("banking77")
    draws = [draw_examples(train, PEER_EXAMPLES, seed) for seed in range(DRAWS)]
    singles, truth = test.texts[:: len(test.texts) // SINGLE_TEXTS], corpora.label_sets(test)

    def row(name: str, draw: int, best: list[str], **seconds: float) -> Row:
        accuracy = fmean([label] == own for label, own in zip(best, truth, strict=True))
        sizes = {"batch_texts": len(truth), "single_texts": len(singles)}
        return {"contender": name, "draw": draw, "accuracy": accuracy} | seconds | sizes

    with mock.patch.dict(os.environ, CFLDA_CACHE_MB="0"):
        # As the peer's, our libraries are loaded before the clock starts.
        tagger = _tagger(ENCODER, {}).fit(*draws[0][:2]).set_params(n_jobs=THREADS)
        for draw, (texts, labels, others) in enumerate(draws):
            for name, unlabelled in (("cflda", None), ("cflda, with unlabelled texts", others)):
                _, fit_s = timed(tagger.fit, texts, labels, unlabelled=unlabelled)
                tags, batch_s = timed(tagger.tag, test.texts, top_k=1)
                _, single_s = timed(list, map(tagger.tag, ([text] for text in singles)))
                best = [next(iter(own)) for own in tags]
                yield row(name, draw, best, fit_s=fit_s, batch_s=batch_s, single_s=single_s)
    names = [label.replace("_", " ") for label in train.labels]
    job = {
        "draws": [
            {"text": [*texts, *names], "label": [*(label for [label] in labels), *train.labels]}
            for texts, labels, _ in draws
        ],
        "test": test.texts,
        "singles": singles,
        "threads": THREADS,
        "setfit": {"num_iterations": SETFIT_ITERATIONS},
    }
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(THREADS))
    command = [python, Path(__file__).with_name("setfit_worker.py")]
    answer = subprocess.check_output(
        command, input=json.dumps(job).encode(), env=os.environ | threads
    )
    yield from (row(**result) for result in json.loads(answer))


def table(rows: pd.DataFrame) -> Table:
    """banking77's accuracy, and nlupp-banking's Micro-F1."""
    banking, nlupp = (rows[rows.corpus == name] for name in ("banking77", "nlupp-banking"))
    parts = [
        banking.pivot_table("p_at_1", "setting", "size", sort=False),
        nlupp.pivot_table("micro_f1", "setting", "size", sort=False),
    ]
    sizes = list(map(str, parts[0].columns))
    lines: Table = [["", f"banking77: {sizes[0]}", *sizes[1:], "nlupp: 0", "about 100"]]
    for setting, means in pd.concat(parts, axis=1).iterrows():
        lines.append([setting, *("" if pd.isna(mean) else f"{mean:.3f}" for mean in means)])
    return lines


def encoder_table(rows: pd.DataFrame) -> Table:
    """Each cell is without the encoder, and then with it."""
    columns = {"micro_f1": ".3f", "macro_f1": ".3f", "p_at_1": ".3f", "off_topic": ".1%"}
    columns |= {"peak_mb": ",.0f"}
    lines: Table = [["", "Micro-F1", "Macro-F1", "P@1", "Off-topic texts tagged", "Peak MB"]]
    for name, own in rows.groupby("corpus", sort=False):
        cells = ((format(x, form) for x in own[key].dropna()) for key, form in columns.items())
        lines.append([name, *map(" → ".join, cells)])
    return lines


def setfit_table(rows: pd.DataFrame) -> Table:
    """SetFit tags with the same network as the regression, so its speed isn't measured again."""
    lines: Table = [
        ["", "Accuracy, by draw", "Training, s", "In a batch, ms a text", "One text, ms"]
    ]
    for name, own in rows.groupby("contender", sort=False):
        r = own.median(numeric_only=True)
        each = (1000 * r.batch_s / r.batch_texts, 1000 * r.single_s / r.single_texts)
        cells = ("" if pd.isna(time) else f"{time:.1f}" for time in (r.fit_s, *each))
        lines.append([name, ", ".join(f"{accuracy:.3f}" for accuracy in own.accuracy), *cells])
    return lines


def draw_examples(
    train: cflda.Corpus, size: int, seed: int
) -> tuple[list[str], list[Any], list[str]]:
    """So many texts of each label, their labels, and all other texts."""
    random, labels = np.random.default_rng(seed), corpora.label_sets(train)
    rows = {row for own in train.Y.T.tolil().rows for row in random.permutation(own)[:size]}
    others = [text for row, text in enumerate(train.texts) if row not in rows]
    return [train.texts[row] for row in sorted(rows)], [labels[row] for row in sorted(rows)], others


def _tagger(encoder: str | None, descriptions: dict[str, str]) -> cflda.Tagger:
    return cflda.Tagger(encoder=encoder, descriptions=descriptions, random_state=0)


def _scores(tagger: cflda.Tagger, test: cflda.Corpus) -> Row:
    with encoding(cached=True):
        scores = tagger.evaluate(test)
    row = {name: getattr(scores, name) for name in ("micro_f1", "macro_f1", "micro_recall")}
    return row | {"p_at_1": scores.precision_at["1"]}


def _whole(name: str, encoder: str | None) -> Row:
    files, names = corpora.FILES[name], corpora.folder(name) / "labels.txt"
    options = {"header": False, "label_names": names} if name == "goemotions" else {}
    train, test = (
        cflda.load_corpus([corpora.folder(name) / file for file in part], **options)
        for part in files
    )
    tagger = _tagger(encoder, {}).fit(train)
    row = _scores(tagger, test) | {"off_topic": np.nan}
    if name == "banking77":
        with encoding(cached=True):
            row["off_topic"] = fmean(map(bool, tagger.tag(corpora.read("goemotions", "dev.tsv"))))
    return row


def _setfit_python() -> str | None:
    """CFLDA_SETFIT_PYTHON, or an environment that is made for the purpose."""
    if given := os.environ.get("CFLDA_SETFIT_PYTHON"):
        return given
    python = WORK / "peers" / "setfit" / "bin" / "python"
    install = [python, "-m", "pip", "install", "--quiet", "torch==2.13.0", "setfit==1.2.0"]
    for command in ([sys.executable, "-m", "venv", python.parents[1]], install):
        if subprocess.call(command, stdout=sys.stderr):
            print("Going on without SetFit: pip could not install it.", file=sys.stderr)
            return None
    return str(python)
