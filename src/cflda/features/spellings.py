"""One column for each label of a corpus, in however many ways its documents spell it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.corpus import Corpus
from cflda.labels import commonest, label_key, shared_keys


class Spellings(NamedTuple):
    """Labels as they were read: a column for each spelling, and the keys that lists keep apart."""

    Y: csr_matrix
    names: list[str]
    apart: set[str]

    def label_of_each(self) -> list[str]:
        """For each spelling, the name of its label."""
        columns_of = defaultdict(list)
        for column, name in enumerate(self.names):
            columns_of[label_key(name)].append(column)
        labels, by_column = list(self.names), self.Y.tocsc()
        for key, columns in columns_of.items():
            if len(columns) == 1 or key in self.apart:
                continue
            group = by_column[:, columns]
            if len(np.unique(group.indices)) == group.nnz:  # no document has two of them
                names = [self.names[column] for column in columns]
                winner = commonest(dict(zip(names, group.getnnz(axis=0).tolist(), strict=True)))
                for column in columns:
                    labels[column] = winner
        return labels

    def merged(self) -> tuple[csr_matrix, list[str]]:
        """A column for each label, and their names."""
        labels = self.label_of_each()
        names = [name for name, label in zip(self.names, labels, strict=True) if name == label]
        column_of = {name: column for column, name in enumerate(names)}
        columns = np.array([column_of[label] for label in labels], np.int32)[self.Y.indices]
        Y = csr_matrix((self.Y.data, columns, self.Y.indptr), (self.Y.shape[0], len(names)))
        return Y.sorted_indices(), names


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RespelledCorpus(Corpus):
    """Remembers the spellings that it merged, as a model or descriptions may tell them apart."""

    spellings: Spellings


def merge_spellings(corpus: Corpus, apart: set[str]) -> Corpus:
    """Give each label its commonest spelling, but for those whose keys are kept `apart`."""
    if not shared_keys(corpus.labels) - apart:
        return corpus
    spellings = Spellings(corpus.Y, corpus.labels, apart)
    Y, labels = spellings.merged()
    if labels == corpus.labels:
        return corpus
    return RespelledCorpus(**vars(replace(corpus, Y=Y, labels=labels)), spellings=spellings)


def keep_apart(corpus: Corpus, labels: Collection[str]) -> Corpus:
    """Undo the merging of any spellings that this list has as labels of their own."""
    if not isinstance(corpus, RespelledCorpus) or not (apart := shared_keys(labels)):
        return corpus
    Y, names = corpus.spellings.merged()
    if names != corpus.labels or Y.shape != corpus.Y.shape or (csr_matrix(corpus.Y) != Y).nnz:
        return corpus  # a copy that was given other labels
    spellings = corpus.spellings._replace(apart=corpus.spellings.apart | apart)
    Y, names = spellings.merged()
    return replace(corpus, Y=Y, labels=names, spellings=spellings)
