"""Seeded random splits or stratified folds, the same for every method."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import DataError, InputError
from cflda.study.steps.store import Split, read_corpus, read_n_train, stacked, write_arrays


def split(
    corpus: Path, splits: int, train_share: float, seed: int, output: Path, folds: int = 0
) -> None:
    """Write a corpus's one fixed split, or else its `folds`, or else its first `splits` splits."""
    Y = read_corpus(corpus).Y
    if (n_train := read_n_train(corpus)) is not None:
        drawn = [(np.arange(n_train), np.arange(n_train, Y.shape[0]))]
    elif folds:
        try:
            drawn = stratified_folds(Y, folds, seed)
        except InputError as error:
            raise DataError(corpus.stem, str(error)) from None
    else:
        drawn = [draw_split(Y.shape[0], train_share, seed, index) for index in range(splits)]
    train, test = zip(*drawn, strict=True)
    if not len(train[0]) or not len(test[0]):
        raise DataError(corpus.stem, f"{Y.shape[0]} documents are too few to split.")
    write_arrays(output, train=stacked(train, -1), test=stacked(test, -1))


def stratified_folds(Y: csr_matrix, folds: int, seed: int) -> list[Split]:
    """Each label's documents are shared out as evenly as can be (Sechidis et al., 2011)."""
    from iterstrat.ml_stratifiers import MultilabelStratifiedKFold

    labels = np.pad(Y.toarray() > 0, [(0, 0), (0, 1)])  # it takes no fewer than two
    splitter = MultilabelStratifiedKFold(folds, shuffle=True, random_state=seed)
    drawn = list(splitter.split(labels, labels)) if folds <= len(labels) else []
    if not drawn or not all(len(test) for _, test in drawn):
        raise InputError(f"{len(labels)} documents are too few for {folds} folds.")
    return drawn


def draw_split(n_documents: int, train_share: float, seed: int, index: int) -> Split:
    """One split. It depends on nothing else, so a smaller study is a part of a larger one."""
    # NumPy promises that RandomState's streams never change, and Generator's may.
    order = np.random.RandomState([seed, index]).permutation(n_documents).astype(np.int32)
    n_train = round(train_share * n_documents)
    return np.sort(order[:n_train]), np.sort(order[n_train:])
