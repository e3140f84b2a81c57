"""Labelling in rounds from the labels' names alone: `pick` beside texts taken at random."""

import logging
import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cflda
from benchmarks import corpora
from benchmarks.harness import Row
from benchmarks.tables import Table
from cflda.features.sentences import encoding
from cflda.study.report.figures import style
from cflda.tagging.descriptions import read_descriptions

SEEDS, A_ROUND = 3, 100
# By name: the corpus, the encoder, the most labelled texts, and the measure.
TRIALS = {
    "banking77, minilm": ("banking77", "minilm", 1000, "Accuracy"),
    "banking77, no encoder": ("banking77", None, 1000, "Accuracy"),
    "nlupp-banking, minilm": ("nlupp-banking", "minilm", 500, "Micro-F1"),
}
WAYS = ("picked", "at random")


def measure(_: int) -> Iterator[Row]:
    """The training part is the pool, and its labels stand for the answers of whoever labels."""
    logging.getLogger("cflda").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", "The model was trained on")  # a few are in both parts
    for (trial, (name, *settings)), seed, way in product(TRIALS.items(), range(SEEDS), WAYS):
        if corpora.folder(name):
            for labelled, score in _rounds(name, *settings, seed, way):
                yield {
                    "trial": trial,
                    "way": way,
                    "seed": seed,
                    "labelled": labelled,
                    "score": score,
                }


def _rounds(
    name: str, encoder: str | None, most: int, measure: str, seed: int, way: str
) -> Iterator[tuple[int, float]]:
    train, test = corpora.parts(name)
    # A seed takes nine tenths of the pool, or `pick` would make the same choices with each.
    pool = np.random.default_rng(seed).permutation(len(train.texts))[: len(train.texts) * 9 // 10]
    texts, labels = ([own[row] for row in pool] for own in (train.texts, corpora.label_sets(train)))
    described = corpora.folder(name) / "labels.csv"
    tagger = cflda.Tagger(
        descriptions=read_descriptions(described)
        if described.exists()
        else dict.fromkeys(train.labels, ""),
        encoder=encoder,
        one_label=measure == "Accuracy",
        blank_labels="none",
        random_state=seed,
    ).fit([], [])
    rows: list[int] = []
    while len(rows) < most:
        later = range(len(rows), len(rows) + A_ROUND)
        rows += tagger.pick(texts, A_ROUND) if way == "picked" else later
        tagger.fit([texts[row] for row in rows], [labels[row] for row in rows])
        with encoding(cached=True):
            scores = tagger.evaluate(test)
        yield len(rows), scores.precision_at["1"] if measure == "Accuracy" else scores.micro_f1


def table(rows: pd.DataFrame) -> Table:
    """Each cell is picked, and then at random."""
    sizes = (100, 300, 500, 1000)
    lines: Table = [["Picked / at random", *(f"{size:,} labelled" for size in sizes)]]
    for trial, own in rows.groupby("trial", sort=False):
        means = own.pivot_table("score", "labelled", "way")[list(WAYS)].reindex(sizes)
        cells = (" / ".join(f"{x:.3f}" for x in pair.dropna()) for _, pair in means.iterrows())
        lines.append([f"{trial}: {TRIALS[trial][-1]}", *cells])
    return lines


def plot(rows: pd.DataFrame) -> Figure:
    """The seeds' mean, and their range."""
    figure, panels = style.panels(rows["trial"].nunique(), 3, 2.8)
    for axes, (trial, own) in zip(panels, rows.groupby("trial", sort=False), strict=True):
        for index, way in enumerate(WAYS):
            scores, colour = own[own["way"] == way].groupby("labelled").score, style.colour(index)
            axes.plot(scores.mean(), color=colour, marker=style.marker(index), markersize=4)
            axes.fill_between(
                scores.min().index, scores.min(), scores.max(), color=colour, alpha=0.2
            )
        axes.set(title=trial, xlabel="Labelled texts", ylabel=TRIALS[trial][-1])
    keys = [style.key(w, style.colour(i), "-", marker=style.marker(i)) for i, w in enumerate(WAYS)]
    style.legend(figure, keys)
    return figure
