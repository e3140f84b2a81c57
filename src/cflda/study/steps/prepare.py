"""Turning a data set's files into the corpus that the study uses."""

from pathlib import Path
from typing import Any

import numpy as np

from cflda.errors import DataError, InputError
from cflda.features.corpus import Corpus
from cflda.features.counts import load_counts
from cflda.formats.options import ReadOptions
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.repair import move_labels_right
from cflda.study.steps.store import write_corpus


def prepare(
    options: dict[str, Any],
    seed: int,
    output: Path,
    data: Path | None = None,
    xml: Path | None = None,
) -> None:
    """Read or generate a corpus, and then repair, filter and sample it as `options` say."""
    if data is None:
        corpus = generate_corpus(**options["generate"], seed=seed)
    else:
        corpus = load_counts(data, ReadOptions(xml=xml))
    try:
        corpus = adjusted(corpus, options, seed)
    except InputError as error:
        raise DataError(data or output.stem, str(error)) from None
    write_corpus(output, corpus)


def adjusted(corpus: Corpus, options: dict[str, Any], seed: int) -> Corpus:
    """The corpus repaired, filtered and sampled."""
    if "move_labels_right_from" in options:
        corpus = move_labels_right(corpus, options["move_labels_right_from"])
    rows = np.arange(corpus.X.shape[0])
    if options.get("drop_empty"):
        rows = rows[(corpus.X != 0).getnnz(axis=1) > 0]
    if size := options.get("sample"):
        if size > len(rows):
            raise InputError(f"a sample of {size} can't be drawn from {len(rows)} documents.")
        rows = np.sort(np.random.RandomState(seed).permutation(rows)[:size])
    corpus = corpus.take(rows)
    corpus.X.eliminate_zeros()
    corpus.Y.eliminate_zeros()
    return corpus
