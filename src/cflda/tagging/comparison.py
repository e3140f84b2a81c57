"""Trained taggers on the same documents: is a new one better than the one in use?"""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.model import Model
from cflda.display.pages import Shown
from cflda.errors import InputError
from cflda.features.view import WORDS
from cflda.formats.data_file import DataFile
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.formats.relabelling import Relabelling
from cflda.labels import LabelSet
from cflda.metrics.bootstrap import METRICS, paired_bootstrap
from cflda.tagging.evaluation import label_score, warn_of_known
from cflda.tagging.inputs import LabelSets, Texts, labelled_batches
from cflda.tagging.tagger import Tagger
from cflda.tagging.tags import Cutoff, name_tags

LEVEL = 0.05
AnyTagger = Tagger | str | os.PathLike[str]


class Scores(NamedTuple):
    """One model's results."""

    micro_f1: float
    macro_f1: float
    micro_precision: float
    micro_recall: float
    training_documents: int
    near_copies: int = 0


class Interval(NamedTuple):
    """A later model's score less the first's."""

    difference: float
    low: float
    high: float
    p: float


class LabelChange(NamedTuple):
    """A label's F1 under the first model and a later one."""

    label: str
    support: int
    before: float
    after: float


class DocumentChange(NamedTuple):
    """A document's tags from the first model and a later one."""

    id: str | int
    text: str | None
    labels: list[str]
    before: list[str]
    after: list[str]
    fewer_errors: int


@dataclass(frozen=True, repr=False)
class Difference:
    """A later model beside the first.

    Attributes
    ----------
    micro_f1, macro_f1 : tuple
        The `difference`, its 95% interval from `low` to `high`, and a two-sided `p`.
    verdict : str
        "better" or "worse" if Micro-F1's `p` is below 0.05, and else "no clear difference".
    better_labels, worse_labels : list
        Each `label`, its `support`, and its F1 `before` and `after`. Those that moved most
        documents come first. No single label's change is tested.
    changed : list
        The documents whose tags differ, worst first: `id`, `text`, `labels`, the tags `before` and
        `after`, and how many `fewer_errors` those have.
    """

    micro_f1: Interval
    macro_f1: Interval
    verdict: str
    better_labels: list[LabelChange]
    worse_labels: list[LabelChange]
    changed: list[DocumentChange]

    def __repr__(self) -> str:
        gap = f"Micro-F1 {self.micro_f1.difference:+.3f}"
        return f"Difference({self.verdict}, {gap}, {len(self.changed):,} documents changed)"


@dataclass(frozen=True)
class Comparison(Shown):
    """What `compare` found. In a data frame, it has a row for each model.

    Attributes
    ----------
    documents : int
        How many were tagged.
    models : dict
        By name: `micro_f1`, `macro_f1`, `micro_precision`, `micro_recall`, and how many of the
        documents were its `training_documents` or `near_copies` of them. Macro-F1 is over all the
        models' and data's labels.
    differences : dict
        By name, a `Difference` for each model after the first.
    """

    documents: int
    models: dict[str, Scores]
    differences: dict[str, Difference]

    def _rows(self) -> Iterator[dict[str, Any]]:
        for name, scores in self.models.items():
            row = {"model": name} | scores._asdict()
            if own := self.differences.get(name):
                row |= own.micro_f1._asdict() | {"verdict": own.verdict}
            yield row


class _Tagging(NamedTuple):
    documents: list[Document]
    tags: list[list[str]]
    known: list[int]  # the training documents among them, and the near-copies of those


def compare(
    taggers: Sequence[AnyTagger] | Mapping[str, AnyTagger],
    texts: Texts,
    labels: LabelSets | None = None,
    *,
    label_separator: str | None = None,
    seed: int = 0,
) -> Comparison:
    """Tag the same labelled documents with each tagger, and set the later ones beside the first.

    The intervals come from a paired bootstrap over the documents, and `p` also from swapping the
    two taggers' answers at random. A warning says if a tagger was trained on some of them.

    Parameters
    ----------
    taggers : list or dict
        Two or more fitted taggers or model files. A dict names them.
    texts, labels, label_separator : as for `Tagger.evaluate`
        A `DataFile`'s `relabel` also renames the tags of a tagger that has the old names.
    seed : int
        For the resampling.
    """
    texts, labels = (list(own) if isinstance(own, Iterator) else own for own in (texts, labels))
    if isinstance(texts, DataFile) and any(map(_is_stream, texts.paths)):
        raise InputError("The documents are read once for each model, so they can't be piped in.")
    models = _models(taggers)
    renamings = {name: _renaming(texts) for name in models}
    label_set = LabelSet()
    for name, model in models.items():
        label_set = label_set.extended(renamings[name].labels(model.labels))
    for name, model in models.items():  # If any has a tree, all are judged with the ancestors.
        label_set = label_set.under(renamings[name].parents(model.label_set.parents))
    with _each_note_once():
        runs = {
            name: _tag(model, texts, labels, label_separator, renamings[name], label_set)
            for name, model in models.items()
        }
    (first_name, first), *later = runs.items()
    truth = [document.labels or () for document in first.documents]
    if not any(truth):
        raise InputError("No document has a label, so there is nothing to score against.")
    for name, run in runs.items():
        if [document.labels or () for document in run.documents] != truth:
            raise InputError(
                f"{first_name} and {name} read other labels from these documents. Give the reading "
                "options that make them alike, such as --label-separator or --label-names."
            )
        n_trained, n_near = run.known
        warn_of_known(name, n_trained, n_near, len(truth))
    names = list(dict.fromkeys(chain(label_set.names, *truth)))
    Y, given = _matrix(truth, names), {name: _matrix(run.tags, names) for name, run in runs.items()}
    differences = {}
    for name, run in later:
        tests = paired_bootstrap(Y, given[name], given[first_name], seed, swap_for=METRICS)
        micro, macro = (Interval(*map(float, tests[metric].values())) for metric in METRICS)
        verdict = "better" if micro.difference > 0 else "worse"
        differences[name] = Difference(
            micro,
            macro,
            verdict if micro.p < LEVEL else "no clear difference",
            *_label_changes(names, Y, given[first_name], given[name]),
            sorted(_document_changes(first, run), key=lambda change: change.fewer_errors),
        )
    scores = {name: _scores(Y, given[name], run.known) for name, run in runs.items()}
    return Comparison(len(truth), scores, differences)


def distinct_names(names: list[str]) -> list[str]:
    """With numbers, if any two are alike."""
    if len(set(names)) == len(names):
        return names
    return [f"{name} ({number})" for number, name in enumerate(names, 1)]


def _is_stream(path: Any) -> bool:
    return path == "-" or Path(path).is_fifo() or Path(path).is_char_device()


def _models(taggers: Sequence[AnyTagger] | Mapping[str, AnyTagger]) -> dict[str, Model]:
    if not isinstance(taggers, Sequence | Mapping) or isinstance(taggers, str) or len(taggers) < 2:
        raise InputError("Give a list of two or more taggers: the one in use, and then the others.")
    if not isinstance(taggers, Mapping):
        names = [own.name if isinstance(own, Tagger) else str(own) for own in taggers]
        taggers = dict(zip(distinct_names(names), taggers, strict=True))
    return {
        name: (own if isinstance(own, Tagger) else Tagger.load(own))._model
        for name, own in taggers.items()
    }


def _renaming(texts: Texts) -> Relabelling:
    """What gives a model's tags the data's new names."""
    renaming = Relabelling((isinstance(texts, DataFile) and texts.options.relabel) or {})
    old_names = LabelSet.of(renaming.names)
    for new in set(renaming.names.values()):
        old = old_names.name(new)
        if renaming.names.get(old) != new:  # a model with this label may mean the new one
            renaming.names.pop(old, None)
    return renaming


def _tag(
    model: Model,
    texts: Texts,
    labels: LabelSets,
    separator: str | None,
    renaming: Relabelling,
    label_set: LabelSet,
) -> _Tagging:
    """Each model reads the documents as it would alone, from the columns that it was trained on.

    Its tags and the documents' labels are spelled as in `label_set`, which all models share.
    """
    documents, tags, known = list[Document](), list[list[str]](), np.zeros(2, int)
    for batch in labelled_batches(model, texts, labels, separator, label_set):
        documents += (document._replace(counts=None) for document in batch.documents)
        for given in name_tags(model.labels, model.decide(batch.views), Cutoff()):
            tags.append(label_set.tree.closed(map(label_set.name, renaming.labels(given))))
        known += model.count_known(batch.views[WORDS], batch.texts)
    return _Tagging(documents, tags, known.tolist())


@contextmanager
def _each_note_once() -> Iterator[None]:
    told = set[str]()

    def is_new(record: logging.LogRecord) -> bool:
        before = len(told)
        told.add(record.getMessage())
        return len(told) > before

    LOG.addFilter(is_new)
    try:
        yield
    finally:
        LOG.removeFilter(is_new)


def _matrix(sets: Sequence[Iterable[str]], names: list[str]) -> csr_matrix:
    column_of = {name: column for column, name in enumerate(names)}
    pairs = [(row, column_of[name]) for row, own in enumerate(sets) for name in set(own)]
    places = np.array(pairs, int).reshape(-1, 2).T
    return csr_matrix((np.ones(len(pairs)), tuple(places)), (len(sets), len(names)))


def _counts(Y: csr_matrix, given: csr_matrix) -> np.ndarray:
    """Each label's hits, true documents and given ones."""
    return np.array([own.getnnz(axis=0) for own in (Y.multiply(given), Y, given)]).T


def _scores(Y: csr_matrix, given: csr_matrix, known: list[int]) -> Scores:
    counts = _counts(Y, given)
    micro = label_score(*counts.sum(axis=0).tolist())
    macro = sum(label_score(*own).f1 for own in counts.tolist()) / len(counts)
    return Scores(micro.f1, macro, micro.precision, micro.recall, *known)


def _label_changes(
    names: list[str], Y: csr_matrix, before: csr_matrix, after: csr_matrix
) -> tuple[list[LabelChange], list[LabelChange]]:
    old, new = ([label_score(*own) for own in _counts(Y, x).tolist()] for x in (before, after))
    changes = [
        LabelChange(n, a.support, a.f1, b.f1) for n, a, b in zip(names, old, new, strict=True)
    ]
    changes.sort(key=lambda change: -change.support * abs(change.after - change.before))
    return [c for c in changes if c.after > c.before], [c for c in changes if c.after < c.before]


def _document_changes(first: _Tagging, later: _Tagging) -> Iterator[DocumentChange]:
    for document, before, after in zip(first.documents, first.tags, later.tags, strict=True):
        if set(before) != set(after):
            labels = list(document.labels or ())
            gain = len({*labels} ^ {*before}) - len({*labels} ^ {*after})
            yield DocumentChange(document.id, document.text, labels, before, after, gain)
