"""All that a trainer learns from."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.specification import Specification
from cflda.errors import DataWarning, InputError
from cflda.features.copies import copy_groups
from cflda.features.corpus import Corpus
from cflda.features.words import WordView
from cflda.formats.notes import listed
from cflda.labels import LabelSet
from cflda.models.splitter import Splitter

MOST_BLANK_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled documents, unlabelled texts, and the labels, of which some may have no document."""

    X: csr_matrix  # documents × words
    Y: csr_matrix  # documents × labels
    words: WordView
    label_set: LabelSet
    texts: list[str] | None  # None where the documents came as word counts
    rows: np.ndarray  # where each document stood in the corpus that was given
    unlabelled: Sequence[str] = ()  # distinct, and none of them among the `texts`

    @classmethod
    def of(
        cls, corpus: Corpus, specification: Specification, unlabelled: Sequence[str] = ()
    ) -> Self:
        """With the labels that only descriptions name, and any blank rows as unlabelled texts."""
        _check_names(corpus)
        corpus = replace(corpus, X=csr_matrix(corpus.X), Y=csr_matrix(corpus.Y))
        rows, is_blank = np.arange(corpus.Y.shape[0]), corpus.Y.getnnz(axis=1) == 0
        if specification.blank_labels == "unknown" and is_blank.any():
            unlabelled = [*(corpus.take(rows[is_blank]).texts or ()), *unlabelled]
            rows, corpus = rows[~is_blank], corpus.take(rows[~is_blank])
            corpus = corpus.with_words(np.unique(corpus.X.indices))
        elif specification.blank_labels is None:
            _warn_of_blanks(int(is_blank.sum()), len(rows))
        labels = LabelSet.of(corpus.labels, corpus.label_uris).described(specification.descriptions)
        known = set(corpus.texts or ()) if unlabelled else ()
        others = [text for text in dict.fromkeys(unlabelled) if text.strip() and text not in known]
        words = WordView(list(corpus.vocabulary), corpus.tokenizer)
        Y = widened(corpus.Y, len(labels.names))
        _check_counter_examples(Y, labels)
        return cls(corpus.X, Y, words, labels, corpus.texts, rows, others)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the labelled documents, with the same words, labels and unlabelled texts."""
        texts = None if self.texts is None else [self.texts[row] for row in rows]
        return replace(self, X=self.X[rows], Y=self.Y[rows], texts=texts, rows=self.rows[rows])

    @cached_property
    def splitter(self) -> Splitter:
        """Keeps the copies of a document together."""
        return Splitter(copy_groups(self.X))

    @property
    def has_one_label_each(self) -> bool:
        return bool((self.Y.getnnz(axis=1) == 1).all())

    def __len__(self) -> int:
        return self.Y.shape[0]


def widened(matrix: Any, width: int) -> csr_matrix:
    """With empty columns added."""
    return csr_matrix((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))


def _warn_of_blanks(n_blank: int, n_documents: int) -> None:
    """Rows that nobody has labelled yet would teach that no label applies."""
    if n_documents > n_blank > MOST_BLANK_SHARE * n_documents:
        warnings.warn(
            f"{n_blank:,} of the {n_documents:,} documents have no label, and teach that none "
            "applies. If they aren't labelled yet, give --blank-labels unknown, or in Python "
            'blank_labels="unknown". If none applies, "none" ends this warning.',
            DataWarning,
            stacklevel=5,
        )


def _check_counter_examples(Y: csr_matrix, labels: LabelSet) -> None:
    """Refuse labels that every document has, if there are no others: they would teach nothing.

    A lone document is let through: it is a trial of the program, and gets no estimate.
    """
    n_documents, n_labels = Y.shape
    if n_documents > 1 and n_labels and Y.sum() == n_documents * n_labels:
        raise InputError(
            f"Every training document has {listed(labels.names)}, so nothing shows when a label "
            "doesn't apply. Add counter-examples: documents with another label, or with none."
        )


def _check_names(corpus: Corpus) -> None:
    for kind, names, matrix in [
        ("words", corpus.vocabulary, corpus.X),
        ("labels", corpus.labels, corpus.Y),
    ]:
        distinct = {name for name in names if isinstance(name, str)}
        if not len(names) == len(distinct) == matrix.shape[1]:
            raise InputError(f"The corpus needs one distinct name for each of its {kind}.")
    if corpus.X.shape[0] and not corpus.labels:
        raise InputError("No training document has a label.")
    if corpus.X.shape[0] and not corpus.vocabulary:
        raise InputError("No training document has any words.")
