"""Whether the figure that training prints holds on new texts: copies, threads, dates and blanks."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import cflda
from benchmarks import corpora
from benchmarks.few_labels import draw_examples
from benchmarks.harness import Row
from benchmarks.tables import Table
from cflda.core.blanks import meaning_of_blanks

TARGET, DRAWS = 0.95, 5
AT_RANDOM = f"Not at all: the mean of {DRAWS} random draws of examples"
REPLIES = ("Any news on this?", "Hello, I am still waiting for somebody to look into it.", "Well?")
COPIES: dict[str, Callable[[int, str], str] | None] = {
    "Not at all": None,
    "With a trailing space": lambda _, text: f"{text} ",
    "In lower case, without punctuation": lambda _, text: re.sub(r"[^\w\s]", "", text.lower()),
    "With a reference number": lambda row, text: f"{text} Ref. {104729 + 7919 * row}",
    "Quoted under a one-line reply": lambda row, text: f"{REPLIES[row % len(REPLIES)]}\n> {text}",
}
VULNERABILITIES = {
    "text_columns": ["vulnerabilityName", "shortDescription"],
    "label_columns": ["cwes"],
}
# Each corpus's reading options, and the one that says what belongs together.
BELONGING = {
    "newsgroups": ({}, {"group_column": "thread"}),
    "vulnerabilities": (VULNERABILITIES, {"date_column": "dateAdded"}),
}


def measure_copies(_: int) -> Iterator[Row]:
    """The first examples of each of banking77's labels, with a generated copy of each."""
    if not corpora.folder("banking77"):
        return
    train, test = corpora.parts("banking77")
    for size in (3, 10):
        texts, labels = _first_examples(train, size)
        for kind, copy in COPIES.items():
            copies = [copy(row, text) for row, text in enumerate(texts)] if copy else []
            data = texts + copies, labels + labels[: len(copies)]
            row = {"copies": kind, "size": size} | _printed_and_new(_fitted(*data), test)
            try:
                precision = _fitted(*data, precision=TARGET).evaluate(test).micro_precision
            except cflda.InputError:
                precision = np.nan
            yield row | {"precision": precision}
        for seed in range(DRAWS):
            tagger = _fitted(*draw_examples(train, size, seed)[:2])
            yield {"copies": AT_RANDOM, "size": size} | _printed_and_new(tagger, test)


def measure_groups(_: int) -> Iterator[Row]:
    """Real corpora, whose test parts have other threads or later dates."""
    for name in filter(corpora.folder, BELONGING):
        options, belonging = BELONGING[name]
        train, test = (corpora.folder(name) / f"{part}.csv.gz" for part in ("train", "test"))
        for more in ({}, belonging):
            tagger = _fitted(cflda.load_corpus(train, **options, **more))
            said = "".join(f"`--{key.replace('_', '-')} {value}`" for key, value in more.items())
            row = {"corpus": name, "option": said or "none"}
            yield row | _printed_and_new(tagger, cflda.load_corpus(test, **options))


def measure_blanks(_: int) -> Iterator[Row]:
    """Each kind of blank under both meanings, and the meaning that is chosen."""
    if not corpora.folder("banking77"):
        return
    for kind, (texts, labels), test in _with_blanks():
        corpus = cflda.load_corpus({"text": texts, "labels": labels})
        row = {"blanks": kind, "chosen": meaning_of_blanks(corpus, corpus.blank_rows)[0]}
        for meaning in ("none", "unknown"):
            row[meaning] = _fitted(corpus, blank_labels=meaning).evaluate(*test).micro_f1
        yield row


def copies_table(rows: pd.DataFrame) -> Table:
    """A row for each kind of copy."""
    sizes = sorted(set(rows["size"]))
    titles = ("printed, new", f"precision for {TARGET}")
    lines: Table = [
        ["Each text comes again", *(f"{n}: {title}" for n in sizes for title in titles)]
    ]
    for kind, own in rows.groupby("copies", sort=False):
        cells = []
        for r in own.groupby("size").mean(numeric_only=True).itertuples():
            precision = "refused" if np.isnan(r.precision) else f"{r.precision:.3f}"
            cells += [f"{r.printed:.3f}, {r.new:.3f}", "" if kind == AT_RANDOM else precision]
        lines.append([kind, *cells])
    return lines


def groups_table(rows: pd.DataFrame) -> Table:
    """Each corpus without its option, and with it."""
    cells = ([r.corpus, r.option, f"{r.printed:.3f}", f"{r.new:.3f}"] for r in rows.itertuples())
    return [["Micro-F1", "Option", "Printed", "On the test part"], *cells]


def blanks_table(rows: pd.DataFrame) -> Table:
    """Micro-F1 on the test part."""
    cells = ([r.blanks, f"{r.none:.3f}", f"{r.unknown:.3f}", r.chosen] for r in rows.itertuples())
    return [["Blanks", "As `none`", "As `unknown`", "Chosen"], *cells]


def _fitted(*data: Any, **params: Any) -> cflda.Tagger:
    return cflda.Tagger(random_state=0, **params).fit(*data)


def _printed_and_new(tagger: cflda.Tagger, test: cflda.Corpus) -> Row:
    return {"printed": tagger.held_out.micro_f1, "new": tagger.evaluate(test).micro_f1}


def _first_examples(train: cflda.Corpus, size: int) -> tuple[list[str], list[Any]]:
    part = train.take(np.sort([row for own in train.Y.T.tolil().rows for row in own[:size]]))
    return part.texts, corpora.label_sets(part)


def _with_blanks() -> Iterator[tuple[str, tuple[Any, Any], tuple[Any, Any]]]:
    """Each kind's name, its training texts and labels, and its test part."""
    random = np.random.default_rng(0)

    def whole(corpus: cflda.Corpus, is_kept: Callable[[str], bool] = bool) -> tuple[Any, Any]:
        return corpus.texts, [list(filter(is_kept, own)) for own in corpora.label_sets(corpus)]

    def blanked(texts: list[str], labels: list[Any], share: float = 0) -> tuple[Any, Any]:
        return texts, [own if own and random.random() >= share else None for own in labels]

    def is_early(label: str) -> bool:
        return label.lower() < "p"

    train, test = corpora.parts("banking77")
    texts, labels = _first_examples(train, 5)
    one_more = [*texts, train.texts[-1]], [*labels, None]
    yield "banking77, five examples a label and one blank row", one_more, whole(test)
    few = train.take(np.sort(random.permutation(len(train.texts))[:2000]))
    yield "2,000 of banking77, 80% not labelled yet", blanked(*whole(few), 0.8), whole(test)
    early = blanked(*whole(train, is_early)), whole(test, is_early)
    yield 'banking77, with the labels from "p" on as blank', *early
    train, test = corpora.parts("nlupp-banking")
    yield (
        "nlupp-banking, its own and 20% not labelled yet",
        blanked(*whole(train), 0.2),
        whole(test),
    )
    train, test = corpora.parts("goemotions")
    neutral = (corpora.folder("goemotions") / "labels.txt").read_text().split().index("neutral")
    is_emotion = str(neutral).__ne__
    emotions = blanked(*whole(train, is_emotion)), whole(test, is_emotion)
    yield 'goemotions, with "neutral" as blank', *emotions
