"""Repairing rcv1subset1, whose later documents have every label one column too far left."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix, hstack, vstack

from cflda.errors import InputError
from cflda.features.corpus import Corpus


def move_labels_right(corpus: Corpus, first_row: int = 3000) -> Corpus:
    """From `first_row` on, take the first label from the last word column and shift the rest."""
    X, Y = corpus.X[first_row:], corpus.Y[first_row:]
    stray = X[:, -1]
    if not X.shape[0] or Y[:, -1].count_nonzero() or not np.isin(stray.data, (0, 1)).all():
        raise InputError(
            f"The labels from document {first_row} on aren't one column too far left: that would "
            "leave the last label empty, and only 0 and 1 in the last word."
        )
    X = hstack([X[:, :-1], csr_matrix(stray.shape)])
    Y = hstack([stray, Y[:, :-1]], dtype=corpus.Y.dtype)
    return replace(
        corpus,
        X=vstack([corpus.X[:first_row], X], format="csr"),
        Y=vstack([corpus.Y[:first_row], Y], format="csr"),
    )
