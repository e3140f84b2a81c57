"""The many forms in which a tagger takes texts and labels, as a corpus or as batches."""

from collections.abc import Collection, Iterable, Iterator, Sized
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

from scipy.sparse import csr_matrix

from cflda.core.model import Model
from cflda.core.target_form import TargetForm, as_matrix, flattened, named_rows
from cflda.errors import DataError, InputError
from cflda.features.collect import collect
from cflda.features.corpus import Corpus
from cflda.features.counting import Counting
from cflda.features.matrices import FEW_ROWS
from cflda.features.spellings import keep_apart
from cflda.formats.data_file import DataFile, reported
from cflda.formats.documents import Document, Documents
from cflda.formats.memory import from_texts, given_dates, given_groups
from cflda.formats.options import LabelUse
from cflda.formats.relabelling import Relabelling
from cflda.formats.tables.frames import frame_columns
from cflda.label_tree import Parents
from cflda.labels import LabelSet, label_key, shared_keys
from cflda.tagging.batches import (
    EVERY_DOCUMENT,
    Batch,
    Selection,
    corpus_batches,
    document_batches,
)

# Either may also be an array, a series or a data frame.
Texts = Iterable[str] | Corpus | DataFile | Any
LabelSets = Iterable[Iterable[str]] | Any


def training_corpus(
    texts: Texts,
    labels: LabelSets | None,
    separator: str | None,
    counting: Counting,
    changes: dict[str, Any],
    described: Collection[str],
    groups: Any = None,
    dates: Any = None,
) -> tuple[Corpus, TargetForm]:
    """Count the texts, with any `changes` to the way of counting. A matrix's labels are 0, 1, …

    `described` are the labels that have descriptions, with which there need be no texts.
    """
    given, texts = texts, _with_labels(texts, labels, separator)
    counting = Counting.of("fit", vars(counting) | changes)
    if isinstance(texts, Corpus):
        if changes:
            raise InputError(f"Give {', '.join(changes)} to load_corpus, which counts words.")
        return _held_out_by(keep_apart(texts, described), given, groups, dates), TargetForm()
    labels = list(labels) if isinstance(labels, Iterator) else flattened(labels)
    if described and all(isinstance(own, Sized) and not len(own) for own in (texts, labels)):
        return _held_out_by(empty_corpus(counting), given, groups, dates), TargetForm()
    with _open(texts, labels, separator, "required", None) as documents:
        documents.listed_apart |= shared_keys(described)
        roles = [role for role, own in (("group", groups), ("date", dates)) if own is not None]
        corpus = collect(documents, counting, roles)
    return _held_out_by(corpus, given, groups, dates), TargetForm.of(labels, corpus.Y)


def _held_out_by(corpus: Corpus, texts: Texts, groups: Any, dates: Any) -> Corpus:
    """The corpus with any groups and dates that are given in place of its own."""
    n_documents = corpus.X.shape[0]
    if groups is not None and (names := given_groups(groups, texts, n_documents)):
        if not any(names):
            raise InputError("All of the groups are blank.")
        corpus = replace(corpus, groups=names, group_column=None)
    if dates is not None and len(seconds := given_dates(dates, texts, n_documents)):
        corpus = replace(corpus, dates=seconds)
    return corpus


def empty_corpus(counting: Counting) -> Corpus:
    """What a tagger learns from when it has only the labels' descriptions."""
    nothing = csr_matrix((0, 0))
    return Corpus(nothing, nothing, [], [], counting.tokenizer, [], counting)


def plain_texts(
    texts: Texts, columns: tuple[str, ...], what: str = "unlabelled documents"
) -> list[str]:
    """Any labels that they have are not read. `columns` are those of the labelled texts."""
    with text_documents(texts, columns, what) as documents:
        return [document.text or "" for document in documents]


@contextmanager
def text_documents(
    texts: Texts, columns: tuple[str, ...] | None, what: str
) -> Iterator[Iterable[Document]]:
    """The same as a stream, with their ids."""
    if isinstance(texts, Corpus):
        if texts.texts is None:
            raise InputError(f"{what.capitalize()} must be texts, not word counts.")
        yield (Document(n, n, None, text) for n, text in enumerate(texts.texts, 1))
        return
    with (
        texts.open("ignored", trained_on=columns)
        if isinstance(texts, DataFile)
        else reported(from_texts(texts))
    ) as documents:
        if documents.kind != "text":
            raise DataError(documents.source, f"{what} must be texts, not word counts")
        yield documents


def given_parents(texts: Texts, known: Collection[str]) -> Parents:
    """The tree that came with some documents' label names, in the names of a model's labels."""
    if isinstance(texts, Corpus):
        return texts.label_parents or {}
    if isinstance(texts, DataFile) and texts.options.label_names is not None:
        return Relabelling(texts.options.relabel or {}).parents(texts.label_names(known).parents)
    return {}


def text_batches(
    model: Model, texts: Texts, selection: Selection = EVERY_DOCUMENT
) -> Iterator[Batch]:
    """Documents to tag. Any labels that they have are not read."""
    # A few texts are tagged in less time than a stream takes to open.
    most = 0 if selection.ids else min(FEW_ROWS, selection.limit or FEW_ROWS)
    if type(texts) is list and len(texts) <= most and set(map(type, texts)) == {str}:
        documents = [Document(n, n, None, text) for n, text in enumerate(texts, 1)]
        return iter([Batch(documents, model.read(texts))])
    return _batches(model, texts, None, None, None, selection)


def labelled_batches(
    model: Model,
    texts: Texts,
    labels: LabelSets | None,
    separator: str | None,
    label_set: LabelSet | None = None,
) -> Iterator[Batch]:
    """Documents whose labels are spelled as in `label_set`, or else as the model spells them.

    They also have their labels' ancestors.
    """
    texts = _with_labels(texts, labels, separator)
    label_set = label_set or model.label_set
    batches = _batches(model, texts, labels, separator, label_set, EVERY_DOCUMENT)

    def with_ancestors(batch: Batch) -> Batch:
        closed = label_set.tree.closed
        documents = [d._replace(labels=tuple(closed(d.labels or ()))) for d in batch.documents]
        return batch._replace(documents=documents)

    return map(with_ancestors, batches) if label_set.parents else batches


def _batches(
    model: Model,
    texts: Texts,
    labels: LabelSets | None,
    separator: str | None,
    label_set: LabelSet | None,
    selection: Selection,
) -> Iterator[Batch]:
    """With no `label_set`, labels are not read."""
    if isinstance(texts, Corpus):
        if label_set is not None:
            texts = keep_apart(texts, label_set.names)
            names = label_set.match(texts.labels)
            texts = replace(texts, labels=[names[label] for label in texts.labels])
        yield from corpus_batches(model, texts, selection)
        return
    use: LabelUse = "ignored" if label_set is None else "required"
    with _open(texts, labels, separator, use, model) as documents:
        if label_set is not None:
            documents.rows = _respelled(documents.rows, label_set, documents.apart_keys())
        yield from document_batches(model, documents, selection)


def _respelled(
    rows: Iterator[Document], label_set: LabelSet, apart: set[str]
) -> Iterator[Document]:
    """Spell labels as the set does, and those that it lacks as they were first spelled."""
    unseen: dict[str, str] = {}
    apart = apart | shared_keys(label_set.names)
    named = {uri: label for label, uri in label_set.uris.items() if label_set.find(label)}

    def name(label: str, apart_here: set[str]) -> str:
        key = label_key(label)
        if key in apart or key in apart_here:
            return label
        return (
            label_set.find(label) or named.get(label.strip("<>")) or unseen.setdefault(key, label)
        )

    for row in rows:
        if row.labels:
            apart_here = shared_keys(row.labels)
            row = row._replace(labels=tuple(name(label, apart_here) for label in row.labels))
        yield row


def _with_labels(texts: Texts, labels: LabelSets | None, separator: str | None) -> Texts:
    """The texts, once it is sure that they come with labels in just one way."""
    if labels is None and (columns := frame_columns(texts)) is not None:
        return DataFile(columns, label_separator=separator)
    has_labels = isinstance(texts, Corpus | DataFile)
    if has_labels != (labels is None):
        raise InputError("Give texts and their labels, or a frame, a Corpus or a DataFile alone.")
    if has_labels and separator is not None:
        raise InputError("Give label_separator to load_corpus or DataFile, which read the labels.")
    return texts


def _open(
    texts: Texts,
    labels: LabelSets | None,
    separator: str | None,
    use: LabelUse,
    model: Model | None,
) -> AbstractContextManager[Documents]:
    known = model.labels if model else []
    if isinstance(texts, DataFile):
        if model is None:
            return texts.open(use)
        group_column = None if use == "ignored" else model.group_column
        return texts.open(use, known, model.text_columns, group_column)
    if labels is None or (matrix := as_matrix(labels)) is None:
        return reported(from_texts(texts, labels, separator, known))
    names = known or [str(column) for column in range(matrix.shape[1])]
    documents = from_texts(texts, named_rows(matrix, names), separator, known)
    documents.label_names = names
    return reported(documents)
