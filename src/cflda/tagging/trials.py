"""Training and scoring several models on the same random splits of one corpus."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack
from sklearn.base import clone

from cflda.core.preparation import grouped, held_out_by
from cflda.core.training_set import widened
from cflda.errors import InputError
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.metrics import cutoffs, f1
from cflda.models.splitter import Splitter
from cflda.tagging.batches import EVERY_DOCUMENT, corpus_batches
from cflda.tagging.tagger import Tagger


class Split(NamedTuple):
    """Two parts of a corpus, in the words of the first."""

    train: Corpus
    test: Corpus


class Run(NamedTuple):
    """One model's result on one split."""

    micro_f1: float
    macro_f1: float
    seconds: float  # to train and to predict


def random_splits(
    corpus: Corpus,
    n_splits: int,
    train_share: float,
    seed: int,
    counting: Counting,
    splitter: Splitter | None = None,
) -> Iterator[Split]:
    """Yield seeded splits, or with dates the one. Words are chosen on the training part alone."""
    n_documents = corpus.X.shape[0]
    n_train = round(train_share * n_documents) if 0 < train_share < 1 else 0
    if not 0 < n_train < n_documents:
        raise InputError(
            f"A training share of {train_share:g} of {n_documents} documents leaves a part empty."
        )
    random = np.random.RandomState(seed)
    splitter = splitter or grouped(corpus)[1]
    for _ in range(n_splits if corpus.dates is None else 1):
        kept, held = splitter.random_split(n_train, random)
        if not len(held):
            cause = "are copies of too few texts"
            if corpus.groups is not None or corpus.dates is not None:
                cause = f"have too few {held_out_by(corpus)}"
            raise InputError(f"The documents {cause} to be split.")
        counted = replace(
            corpus.with_words(counting.kept_columns(corpus.X[kept])), counting=counting
        )
        yield Split(counted.take(kept), counted.take(held))


def run_model(tagger: Tagger, split: Split, *, proportional: bool) -> Run:
    """Train as a tagger does, and score the model's own decisions or the proportional cutoff."""
    start = time.perf_counter()
    model = clone(tagger).fit(split.train)._model
    parts = [
        model.decide(batch.views) for batch in corpus_batches(model, split.test, EVERY_DOCUMENT)
    ]
    # A tree adds the labels' ancestors.
    Y, true = (model.hierarchy.closed(widened(part.Y, len(model.labels))) for part in split)
    if proportional:
        scores = np.vstack([part.candidates.dense(part.scores) for part in parts])
        given = cutoffs.proportional(scores, Y)
    else:
        given = vstack([part.candidates.sparse(part.given) for part in parts])
    seconds = time.perf_counter() - start
    return Run(f1.micro_f1(true, given), f1.macro_f1(true, given), seconds)
