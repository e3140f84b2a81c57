"""The default tagger on raw text: its accuracy beside peers, and when it holds back."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

import cflda
from benchmarks import corpora, peers, text_peers
from benchmarks.data import ROOT
from benchmarks.harness import Row, alternate
from benchmarks.tables import Table

CORPORA = ("goemotions", "nlupp-banking", "archaeology", "banking77", "reuters")
TITLES = 12_000


def measure(_: int) -> Iterator[Row]:
    """Each test part is scored once by each contender.

    Tuning the peers takes an hour, and nothing here is timed. CFLDA_KEEP_PEERS=1 keeps their rows.
    """
    for name in filter(corpora.folder, CORPORA):
        yield from alternate({"cflda": partial(_ours, name)}, 1, corpus=name)
        if os.environ.get("CFLDA_KEEP_PEERS"):
            old = pd.read_csv(ROOT / "reports" / "benchmarks" / "text.csv")
            yield from old[(old.corpus == name) & (old.contender != "cflda")].to_dict("records")
            continue
        contenders = {"scikit-learn": partial(_peer, text_peers.scikit_learn, name)}
        if peers.available("fasttext"):
            contenders["fastText"] = partial(_peer, text_peers.fasttext_tuned, name)
        yield from alternate(contenders, 1, corpus=name)


def measure_trust(_: int) -> Iterator[Row]:
    """Thresholds for a precision, and texts of no label."""
    for name in filter(corpora.folder, ("reuters", "banking77")):
        train, test = corpora.parts(name)
        for precision in (0.9, 0.95, 0.97):
            yield _promise(f"`--precision {precision}` on {name}", precision, [train], test)
        targets = dict.fromkeys(train.labels, 0.9)
        yield _promise(f"0.9 for each label on {name}", targets, [train], test)
    if corpora.folder("yso-titles"):
        train, test = corpora.parts("yso-titles")
        titles = train.texts[:TITLES], corpora.label_sets(train)[:TITLES]
        for precision in (0.6, 0.65, 0.8):
            trial = f"`--precision {precision}` from {TITLES:,} of yso-titles"
            yield _promise(trial, precision, titles, test)
    if corpora.folder("banking77"):
        yield from _skewed_labels()
    if corpora.folder("goemotions"):
        yield _foreign_texts()


def table(rows: pd.DataFrame) -> Table:
    """A row for each corpus, and a column for each contender."""
    lines: Table = [["Micro-F1 / Macro-F1 / P@1", *rows.contender.unique()]]
    for name, own in rows.groupby("corpus", sort=False):
        cells = (f"{r.micro_f1:.3f} / {r.macro_f1:.3f} / {r.p_at_1:.3f}" for r in own.itertuples())
        lines.append([name, *cells])
    return lines


def trust_table(rows: pd.DataFrame) -> Table:
    """The trials as they were recorded."""
    return [["Trial", "Result"], *rows.to_numpy().tolist()]


def _promise(trial: str, precision: Any, data: Sequence[Any], test: cflda.Corpus) -> Row:
    try:
        tagger = cflda.Tagger(precision=precision, random_state=0).fit(*data)
    except cflda.InputError as refusal:
        return {"trial": trial, "result": f"refused. {str(refusal).partition('. ')[2]}"}
    scores = tagger.evaluate(test)
    n_tags = sum(label.predicted for label in scores.labels.values())
    often = [label.precision for label in scores.labels.values() if label.predicted >= 20]
    result = f"precision {scores.micro_precision:.3f} of {n_tags:,} tags"
    result += f", recall {scores.micro_recall:.3f}"
    if isinstance(precision, dict):
        result += f"; labels withheld: {len(tagger.held_out.withheld_labels)}"
        result += f"; of {len(often)} with 20 or more tags, under 0.8: {sum(np.less(often, 0.8))}"
    return {"trial": trial, "result": result}


def _skewed_labels() -> Iterator[Row]:
    """Every eighth label keeps 100 examples, and the others 5."""
    train, test = corpora.parts("banking77")
    by_label = enumerate(train.Y.T.tolil().rows)
    rows = [row for label, own in by_label for row in own[: 5 if label % 8 else 100]]
    skewed = train.take(np.sort(rows))
    for aim in ("micro", "macro"):
        tagger = cflda.Tagger(optimize=aim, random_state=0)
        scores = tagger.fit(skewed.texts, corpora.label_sets(skewed)).evaluate(test)
        most = max(label.predicted for label in scores.labels.values())
        yield {
            "trial": f"`--optimize {aim}` on banking77 with 5 or 100 examples a label",
            "result": f"Macro-F1 {scores.macro_f1:.3f}; at most {most} tags for a label's 40 texts",
        }


def _ours(name: str) -> Row:
    train, test = corpora.parts(name)
    tagger = cflda.Tagger(random_state=0).fit(train)
    return _scores(test, tagger.tag(test), tagger.tag(test, top_k=1))


def _peer(fit: Callable[..., text_peers.Scored], name: str) -> Row:
    train, test = corpora.parts(name)
    scores, thresholds = fit(train, list(test.texts))
    labels = np.array(train.labels)
    best, given = labels[scores.argmax(axis=1), None], [labels[row] for row in scores >= thresholds]
    return _scores(test, best if text_peers.has_one_label_each(train) else given, best)


def _scores(test: cflda.Corpus, tags: list, best: list) -> Row:
    truth, given = _matrices(test, tags)
    occurs = truth.any(axis=0) | given.any(axis=0)
    return {
        "micro_f1": f1_score(truth, given, average="micro"),
        "macro_f1": f1_score(truth[:, occurs], given[:, occurs], average="macro"),
        "p_at_1": np.logical_and(*_matrices(test, best)).any(axis=1).mean(),
    }


def _matrices(test: cflda.Corpus, tags: list) -> list[np.ndarray]:
    both = MultiLabelBinarizer().fit_transform([*corpora.label_sets(test), *map(list, tags)])
    return np.split(both > 0, 2)


def _foreign_texts() -> Row:
    tagger = cflda.Tagger(random_state=0).fit(cflda.load_corpus(ROOT / "examples" / "tickets.csv"))
    tags = tagger.tag(corpora.read("goemotions", "dev.tsv").texts)
    best = np.array([max(own.values(), default=0) for own in tags])
    return {
        "trial": "The sample tickets' model on goemotions' `dev.tsv`",
        "result": f"tags {(best > 0).mean():.0%}, and {(best > 0.8).mean():.1%} above 0.8",
    }
