"""Long documents, their passages, labels from descriptions alone, and a tree of labels."""

import re
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import cflda
from benchmarks import corpora
from benchmarks.few_labels import DRAWS, ENCODER, draw_examples
from benchmarks.harness import Row
from benchmarks.tables import Table
from cflda.features.sentences import encoding
from cflda.tagging.descriptions import read_descriptions

_NOTICE = (
    "This document is part of a public record, and may be copied with this notice.",
    "Its authors speak for themselves, and not for those who employ them.",
    "Nothing in it is a promise that any work will be done, or done by a given date.",
    "Comments are welcome, and should follow the code of conduct.",
    "Before you rely on it, see whether a later version has taken its place.",
)
PREAMBLE = " ".join(islice(cycle(_NOTICE), 40))[:2008] + "\n\n"
FILLER, BEFORE, AFTER = "acq", 1000, 500  # the label of the other stories, and their words
ALONE, WITH_POOL, FROM_THREE = (
    "Descriptions alone",
    "With unlabelled texts",
    "Three examples a label",
)


class Planted(NamedTuple):
    """A generated document, in which `text[start:end]` is a story with this label."""

    text: str
    start: int
    end: int
    label: str


def _flowing(text: str) -> str:
    return " ".join(text.split())


# By name: what is done to a story, what stands between two others, and what sets ours off.
LAYOUTS: dict[str, tuple[Callable[[str], str], str, str]] = {
    "A blank line between stories": (str, "\n\n", "\n\n"),
    "Three paragraphs": (_flowing, " ", "\n\n"),
    "A line break between stories": (str, "\n", "\n"),
    "No break at all": (_flowing, " ", " "),
}


def measure_long(_: int) -> Iterator[Row]:
    """The best label's accuracy on `proposals`, and Micro-F1 with many labels on short texts."""
    if not corpora.folder("proposals"):
        return
    with encoding(cached=True):
        train, test = corpora.parts("proposals")
        for preamble in ("", PREAMBLE):
            for setting, (texts, labels, pool) in _settings(train):
                tagger = _tagger("proposals").fit(
                    [preamble + text for text in texts],
                    labels,
                    unlabelled=[preamble + text for text in pool],
                )
                new = [preamble + text for text in test.texts]
                score = tagger.evaluate(new, corpora.label_sets(test), top_k=1).micro_f1
                row = {"corpus": "proposals", "setting": setting, "preamble": int(bool(preamble))}
                yield row | {"score": score}
        train, test = corpora.parts("nlupp-banking")
        for setting, pool in {ALONE: [], WITH_POOL: train.texts}.items():
            tagger = _tagger("nlupp-banking", one_label=False).fit([], [], unlabelled=pool)
            row = {"corpus": "nlupp-banking", "setting": setting, "preamble": 0}
            yield row | {"score": tagger.evaluate(test).micro_f1}


def measure_passages(_: int) -> Iterator[Row]:
    """Each test story of one rarer label, in a generated document of other test stories."""
    if not corpora.folder("reuters"):
        return
    train, test = corpora.parts("reuters")
    tagger = cflda.Tagger(random_state=0).fit(train)
    for layout, how in LAYOUTS.items():
        documents = list(_planted(test, *how))
        texts, found, wrong = [each.text for each in documents], [], []
        for (_, start, end, label), passages in zip(documents, tagger.passages(texts), strict=True):
            near = [own for own in passages if own["start"] < end and start < own["end"]]
            found.append(any(label in own["tags"] for own in near))
            wrong.append(len({tag for own in passages for tag in own["tags"]} - {label, FILLER}))
        whole = [own.label in tags for own, tags in zip(documents, tagger.tag(texts), strict=True)]
        figures = {"whole": fmean(whole), "found": fmean(found), "wrong": fmean(wrong)}
        yield {"layout": layout, "documents": len(documents)} | figures


def measure_tree(_: int) -> Iterator[Row]:
    """With the tree, and with the same names but no tree. Both are judged with the parents."""
    if not (folder := corpora.folder("makupalat")):
        return
    train, test = (
        cflda.load_corpus(folder / f"{part}.tsv.gz", label_names=folder / "ykl.ttl.gz")
        for part in ("train", "test")
    )
    labels, parents = corpora.label_sets(train), train.label_parents
    for model, tree in {"Flat, with the parents added": None, "With the tree": parents}.items():
        tagger = cflda.Tagger(parents=tree, random_state=0).fit(train.texts, labels)
        scores, tags = tagger.evaluate(test), tagger.tag(test)
        orphans = sum(not own.keys() >= {*parents.get(tag, ())} for own in tags for tag in own)
        yield {"model": model, "without_parent": orphans} | {
            "precision": scores.hierarchical_precision,
            "recall": scores.hierarchical_recall,
            "f1": scores.hierarchical_f1,
            "most_specific_f1": scores.most_specific.f1,
        }


def long_table(rows: pd.DataFrame) -> Table:
    means = rows.groupby(["setting", "corpus", "preamble"], sort=False)["score"].mean()
    columns = [("proposals", 0), ("proposals", 1), ("nlupp-banking", 0)]
    table: Table = [["", "proposals", "With a preamble", "nlupp-banking"]]
    for setting in rows["setting"].unique():
        scores = (means.get((setting, *column)) for column in columns)
        table.append([setting, *("" if score is None else f"{score:.3f}" for score in scores)])
    return table


def passages_table(rows: pd.DataFrame) -> Table:
    header = ["Layout", "Found in the whole", "Found in a passage", "Wrong labels a document"]
    cells = (
        [r.layout, f"{r.whole:.0%}", f"{r.found:.0%}", f"{r.wrong:.2f}"] for r in rows.itertuples()
    )
    return [header, *cells]


def tree_table(rows: pd.DataFrame) -> Table:
    header = ["Model", "Hierarchical precision", "Recall", "F1", "Most specific F1"]
    figures = ("precision", "recall", "f1", "most_specific_f1")
    cells = ([r["model"], *(f"{r[name]:.3f}" for name in figures)] for _, r in rows.iterrows())
    return [header, *cells]


def _tagger(corpus: str, **params: Any) -> cflda.Tagger:
    descriptions = read_descriptions(corpora.folder(corpus) / "labels.csv")
    return cflda.Tagger(encoder=ENCODER, descriptions=descriptions, random_state=0, **params)


def _settings(train: cflda.Corpus) -> Iterator[tuple[str, tuple[list[str], list[Any], list[str]]]]:
    """Each one's texts, their labels, and the unlabelled texts."""
    yield ALONE, ([], [], [])
    yield WITH_POOL, ([], [], train.texts)
    for seed in range(DRAWS):
        yield FROM_THREE, (*draw_examples(train, 3, seed)[:2], [])


def _planted(
    corpus: cflda.Corpus, style: Callable[[str], str], between: str, around: str
) -> Iterator[Planted]:
    stories = list(zip(map(style, corpus.texts), corpora.label_sets(corpus), strict=True))
    others = [text for text, labels in stories if labels == [FILLER]]
    random = np.random.default_rng(0)

    def filler(n_words: int) -> str:
        text = ""
        while len(words := list(re.finditer(r"\S+", text))) < n_words:
            text += others[random.integers(len(others))] + between
        return text[: words[n_words - 1].end()]

    for story, labels in stories:
        if len(labels) == 1 and labels[0] not in (FILLER, "earn"):
            before = filler(BEFORE) + around
            text = before + story + around + filler(AFTER)
            yield Planted(text, len(before), len(before) + len(story), labels[0])
