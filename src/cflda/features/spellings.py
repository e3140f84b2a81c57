"""One column for each label of a corpus, in however many ways its documents spell it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.corpus import Corpus
from cflda.labels import commonest, label_key, shared_keys


def merge_spellings(corpus: Corpus, apart: set[str]) -> Corpus:
    """Give each label its commonest spelling, but for those whose keys are kept `apart`."""
    if not shared_keys(corpus.labels) - apart:
        return corpus
    Y, labels = _merged(corpus.Y, corpus.labels, apart)
    return replace(corpus, Y=Y, labels=labels, spellings=(corpus.Y, corpus.labels))


def keep_apart(corpus: Corpus, labels: Collection[str]) -> Corpus:
    """Undo the merging of any spellings that this list has as labels of their own."""
    if corpus.spellings is None or not (apart := shared_keys(labels)):
        return corpus
    already_apart = shared_keys(corpus.labels)
    Y, names = _merged(*corpus.spellings, already_apart)
    if names != corpus.labels or Y.shape != corpus.Y.shape or (csr_matrix(corpus.Y) != Y).nnz:
        return corpus  # a copy that was given other labels
    Y, names = _merged(*corpus.spellings, already_apart | apart)
    return replace(corpus, Y=Y, labels=names)


def _merged(Y: csr_matrix, spellings: list[str], apart: set[str]) -> tuple[csr_matrix, list[str]]:
    """From a column for each spelling, a column for each label, and their names."""
    labels = _label_of_each(Y, spellings, apart)
    names = [name for name, label in zip(spellings, labels, strict=True) if name == label]
    column_of = {name: column for column, name in enumerate(names)}
    columns = np.array([column_of[label] for label in labels], np.int32)[Y.indices]
    return csr_matrix((Y.data, columns, Y.indptr), (Y.shape[0], len(names))).sorted_indices(), names


def _label_of_each(Y: csr_matrix, spellings: list[str], apart: set[str]) -> list[str]:
    columns_of = defaultdict(list)
    for column, name in enumerate(spellings):
        columns_of[label_key(name)].append(column)
    labels, by_column = list(spellings), Y.tocsc()
    for key, columns in columns_of.items():
        if len(columns) == 1 or key in apart:
            continue
        group = by_column[:, columns]
        if len(np.unique(group.indices)) == group.nnz:  # no document has two of them
            names = [spellings[column] for column in columns]
            winner = commonest(dict(zip(names, group.getnnz(axis=0).tolist(), strict=True)))
            for column in columns:
                labels[column] = winner
    return labels
