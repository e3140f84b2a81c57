"""Preparing a data set in any format that the command reads, with or without a fixed test part."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cflda.errors import DataError, InputError
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.tokenizer import Tokenizer, read_stop_words
from cflda.formats.data_file import READ_OPTIONS, DataFile
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.prepare import adjusted
from cflda.study.steps.store import write_corpus

# The stored names are all as long as the longest, and only a figure shows them.
LONGEST_WORD = 100


class Files(NamedTuple):
    """A data set's files, and how to prepare them. A generated set has none."""

    options: dict[str, Any]
    seed: int
    data: list[Path]
    test: list[Path]
    xml: Path | None = None


def prepare_texts(files: Files, output: Path) -> None:
    """Store the corpus. Its test documents, if they are fixed, come last."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    corpus, n_train = read_dataset(files)
    words = [word[:LONGEST_WORD] for word in corpus.vocabulary]
    write_corpus(output, replace(corpus, vocabulary=words), n_train)


def read_dataset(files: Files) -> tuple[Corpus, int | None]:
    """The corpus and, if its split is fixed, how many of its first documents are for training."""
    options, seed, data, test, xml = files
    if not data:
        return generate_corpus(**options["generate"], seed=seed), None
    corpus = _read(data, options, xml)
    n_train = corpus.X.shape[0]
    if test:
        # Read as one corpus, both parts name their words and split their labels alike.
        whole = _read([*data, *test], options, xml)
        corpus = whole.with_words(np.flatnonzero(whole.X[:n_train].getnnz(axis=0)))
        if not corpus.Y[n_train:].nnz:
            raise DataError(test[0], "no test document has a label")
        if options.get("drop_empty"):
            n_train = int(np.count_nonzero(corpus.X[:n_train].getnnz(axis=1)))
    try:
        return adjusted(corpus, options, seed), n_train if test else None
    except InputError as error:
        raise DataError(data[0], str(error)) from None


def _read(paths: list[Path], options: dict[str, Any], xml: Path | None) -> Corpus:
    stop_words = options.get("stop_words")
    tokenizer = Tokenizer(
        lowercase=not options.get("keep_case"),
        strip_accents=bool(options.get("strip_accents")),
        keep_numbers=not options.get("drop_numbers"),
        stop_words=read_stop_words(stop_words) if stop_words else (),
    )
    reading = {key: value for key, value in options.items() if key in READ_OPTIONS}
    with DataFile(paths, xml=xml, **reading).open("required") as documents:
        return collect(documents, Counting(tokenizer))
