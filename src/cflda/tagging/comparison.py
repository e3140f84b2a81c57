"""Training and scoring several models on the same random splits of one corpus."""

import time
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from cflda.errors import InputError
from cflda.features.copies import copy_groups
from cflda.features.corpus import Corpus, Origin
from cflda.features.counting import Counting
from cflda.metrics import cutoffs, f1
from cflda.tagging.batches import EVERY_DOCUMENT, corpus_batches
from cflda.tagging.fitting import train
from cflda.tagging.specification import Specification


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
) -> Iterator[Split]:
    """Yield seeded splits. Words are chosen on the training part alone."""
    n_documents = corpus.X.shape[0]
    n_train = round(train_share * n_documents) if 0 < train_share < 1 else 0
    if not 0 < n_train < n_documents:
        raise InputError(
            f"A training share of {train_share:g} of {n_documents} documents leaves a part empty."
        )
    random = np.random.RandomState(seed)
    groups = copy_groups(corpus.X)
    for _ in range(n_splits):
        order = random.permutation(n_documents)
        # All copies of a text go where the first of them in this order does.
        places = np.full(n_documents, n_documents)
        np.minimum.at(places, groups[order], np.arange(n_documents))
        _, turn, sizes = np.unique(places[groups], return_inverse=True, return_counts=True)
        is_training = (sizes.cumsum() - sizes < n_train)[turn]
        if is_training.all():
            raise InputError("The documents are copies of too few texts to be split.")
        words = counting.kept_columns(corpus.X[is_training])
        yield Split(*(_part(corpus, rows, words, counting) for rows in (is_training, ~is_training)))


def run_model(specification: Specification, split: Split, *, proportional: bool) -> Run:
    """Train as a tagger does, and score the model's own decisions or the proportional cutoff."""
    start = time.perf_counter()
    model = train(specification, split.train)
    parts = [batch.scored(model) for batch in corpus_batches(model, split.test, EVERY_DOCUMENT)]
    if proportional:
        scores = np.vstack([part.candidates.dense(part.scores) for part in parts])
        given = cutoffs.proportional(scores, split.train.Y)
    else:
        given = vstack([part.candidates.sparse(part.given) for part in parts])
    seconds = time.perf_counter() - start
    return Run(f1.micro_f1(split.test.Y, given), f1.macro_f1(split.test.Y, given), seconds)


def _part(corpus: Corpus, rows: np.ndarray, words: np.ndarray, counting: Counting) -> Corpus:
    X, vocabulary, origin = corpus.X[rows][:, words], [corpus.vocabulary[w] for w in words], None
    if corpus.texts is not None:
        origin = Origin(X, list(compress(corpus.texts, rows)))
    return Corpus(X, corpus.Y[rows], vocabulary, corpus.labels, corpus.tokenizer, origin, counting)
