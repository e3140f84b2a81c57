"""From a corpus as it was given to the training set: blanks, copies, and what is not read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from cflda.core.blanks import meaning_of_blanks
from cflda.core.grouping import Grouping, group_documents
from cflda.core.specification import Specification
from cflda.core.training_set import TrainingSet, widened
from cflda.errors import InputError
from cflda.features.boilerplate import FEWEST_TEXTS, Boilerplate
from cflda.features.copies import copy_groups
from cflda.features.corpus import Corpus
from cflda.features.private import without_private
from cflda.features.words import WordView
from cflda.formats.notes import LOG, counted, listed
from cflda.label_tree import joined
from cflda.labels import LabelSet
from cflda.models.splitter import Splitter


class Prepared(NamedTuple):
    """A training set, and what became of the corpus in it."""

    training_set: TrainingSet
    labelled: Corpus  # the documents whose labels are known, in the training set's words
    places: np.ndarray  # by row of the corpus: the document that stands for it, or -1
    n_near_copies: int
    sketch: np.ndarray | None
    held_out_by: str
    boilerplate: Boilerplate | None


def prepare(corpus: Corpus, specification: Specification, unlabelled: Sequence[str]) -> Prepared:
    """Set blank rows aside if they aren't labelled yet, and keep one of each text's copies."""
    _check_names(corpus)
    corpus = replace(corpus, X=csr_matrix(corpus.X), Y=csr_matrix(corpus.Y))
    is_unknown = _unknown_rows(corpus, specification.blank_labels)
    unlabelled = [*(corpus.take(np.flatnonzero(is_unknown)).texts or ()), *unlabelled]
    labelled = corpus.take(np.flatnonzero(~is_unknown)) if is_unknown.any() else corpus
    labels = _label_set(corpus, specification)
    _check_counter_examples(labelled.Y, labels)
    known = set(labelled.texts or ()) if unlabelled else ()
    others = [text for text in dict.fromkeys(unlabelled) if text.strip() and text not in known]
    boilerplate, documents = _boilerplate(labelled, others), labelled
    if boilerplate:
        documents = _with_texts(labelled, list(map(boilerplate.removed, labelled.texts or ())))
        others = list(filter(None, dict.fromkeys(map(boilerplate.removed, others))))

    grouping, splitter = grouped(documents)
    kept, stand_ins = np.unique(grouping.stand_ins, return_inverse=True)
    places = np.full(len(is_unknown), -1)
    places[~is_unknown] = stand_ins
    documents, others = _without_private(documents.take(kept), others)
    if documents.X.nnz < corpus.X.nnz and documents.X.nnz:  # Forget the words that are gone.
        is_used, was_used = (each.X.getnnz(axis=0) > 0 for each in (documents, corpus))
        columns = np.flatnonzero(is_used | ~was_used)
        documents, labelled = documents.with_words(columns), labelled.with_words(columns)
    training_set = TrainingSet(
        documents.X,
        widened(documents.Y, len(labels.names)),
        WordView(list(documents.vocabulary), documents.tokenizer),
        labels,
        documents.texts,
        splitter.take(kept),
        others,
    )
    sketch = None if corpus.texts is None else grouping.sketch
    n_near_copies, by = grouping.n_near_copies, held_out_by(corpus)
    return Prepared(training_set, labelled, places, n_near_copies, sketch, by, boilerplate)


def _label_set(corpus: Corpus, specification: Specification) -> LabelSet:
    labels = LabelSet.of(corpus.labels, corpus.label_uris).described(specification.descriptions)
    if specification.parents and not any(map(labels.find, specification.parents)):
        children = listed(list(specification.parents), 3)
        raise InputError(
            f"The tree gives none of the labels a parent. Its children are {children}."
        )
    return labels.under(joined(corpus.label_parents or {}, specification.parents))


def _boilerplate(labelled: Corpus, others: list[str]) -> Boilerplate | None:
    """The labelled texts show what is shared, if there are enough of them."""
    if labelled.texts is None:
        return None
    if len(set(labelled.texts[:1000])) >= FEWEST_TEXTS:
        found = Boilerplate.learn(labelled.texts, labelled.Y)
    else:
        found = Boilerplate.learn(others)
    if found:
        LOG.info("Some text is in nearly every document, as a template's is. It is not read.")
    return found


def grouped(corpus: Corpus) -> tuple[Grouping, Splitter]:
    """What belongs together in a corpus, by its texts or counts, its groups and its dates."""
    n_documents, given = corpus.X.shape[0], _group_numbers(corpus.groups)
    if corpus.texts:
        grouping = group_documents(corpus.texts, csr_matrix(corpus.Y), given)
    else:  # Counts may be any features, so all rows stay.
        groups = copy_groups(csr_matrix(corpus.X))
        n_copies = n_documents - len(np.unique(groups))
        groups = groups if given is None else given
        grouping = Grouping(np.arange(n_documents), groups, n_copies, np.zeros(0, np.uint64))
    splitter = Splitter(grouping.groups, corpus.dates)
    if given is not None and splitter.n_groups < 2:
        raise InputError("All documents are in one group, so none can be held out.")
    if corpus.dates is not None and not splitter.folds(n_documents, seed=0):
        raise InputError("No document is later than the others, so none can be held out by date.")
    return grouping, splitter


def held_out_by(corpus: Corpus) -> str:
    if corpus.dates is not None:
        return "dates"
    return "documents" if corpus.groups is None else "groups"


def _group_numbers(names: Sequence[str | None] | None) -> np.ndarray | None:
    """A document with no group is one of its own."""
    if names is None:
        return None
    numbers: dict[object, int] = {}
    keys = (row if name is None else name for row, name in enumerate(names))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _unknown_rows(corpus: Corpus, said: str | None) -> np.ndarray:
    """The documents that nobody has labelled yet."""
    has_none = corpus.Y.getnnz(axis=1) == 0
    if corpus.texts is None and corpus.blank_rows is None:  # Counts have one way to say both.
        return has_none & (said == "unknown")
    is_blank = has_none & (False if corpus.blank_rows is None else corpus.blank_rows)
    if said is None and is_blank.any():
        said, reason = meaning_of_blanks(corpus, is_blank)
        meaning, other = _MEANINGS[said]
        documents = counted(int(is_blank.sum()), "document")
        LOG.info(
            f"A blank, as in {documents}, is taken to mean {meaning}: {reason}. "
            f"--blank-labels {other} overrules that."
        )
    return is_blank & (said == "unknown")


_MEANINGS = {"none": ("that no label applies", "unknown"), "unknown": ("not labelled yet", "none")}


def _without_private(corpus: Corpus, others: list[str]) -> tuple[Corpus, list[str]]:
    """The corpus and the unlabelled texts, without rare long numbers and addresses."""
    before = corpus.texts or []
    cleared = without_private([*before, *others])
    return _with_texts(corpus, cleared[: len(before)]), cleared[len(before) :]


def _with_texts(corpus: Corpus, texts: list[str]) -> Corpus:
    """With the texts that differ counted again."""
    changed = [row for row, text in enumerate(corpus.texts or ()) if text != texts[row]]
    if not changed:
        return corpus
    words = WordView(corpus.vocabulary, corpus.tokenizer)
    rows = np.arange(len(texts))
    rows[changed] = len(texts) + np.arange(len(changed))
    X = vstack([corpus.X, words.transform([texts[row] for row in changed])], "csr")[rows]
    return replace(corpus, X=X, texts=texts, counts_checksum=None)


def _check_counter_examples(Y: csr_matrix, labels: LabelSet) -> None:
    """Refuse labels that every document has, if there are no others: they would teach nothing.

    A lone document is let through: it is a trial of the program, and gets no estimate.
    """
    n_documents, n_labels = Y.shape[0], len(labels.names)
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
