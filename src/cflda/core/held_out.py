"""Scores for training documents from models that haven't seen them, and what those show."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from cflda.core.hierarchy import Hierarchy
from cflda.core.preparation import Prepared
from cflda.core.training_set import TrainingSet
from cflda.metrics.f1 import label_f1
from cflda.models.stacking.decision_rule import Scored
from cflda.state import Upgradable, stored

# A label with fewer training documents than this is seldom given.
FEWEST_TO_LEARN = 5


@stored("estimate")
@dataclass(frozen=True)
class Estimate(Upgradable):
    """How well a model is likely to do, from training documents that were held out in turn.

    Attributes
    ----------
    documents : int
        How many were held out.
    micro_f1, precision, recall : float
        Over all decisions together.
    macro_f1 : float
        The mean F1 of the labels that those documents have or were given.
    rare_labels : dict
        The labels with too few training documents to learn, and how many each has.
    held_out_by : "documents", "groups" or "dates"
        What was held out: documents with their near-copies, whole groups, or the latest documents.
    near_copies : int or None
        How many of the training documents repeat or quote another.
    withheld_labels : list of str
        Those that are never given, since they can't be shown to keep their target precision.
    """

    documents: int
    micro_f1: float
    macro_f1: float
    precision: float
    recall: float
    rare_labels: dict[str, int]
    held_out_by: str = "documents"
    near_copies: int | None = None
    withheld_labels: list[str] = field(default_factory=list)


@stored("agreement")
@dataclass(frozen=True)
class Agreement:
    """How like its teacher a student is, on texts that were held out. It is no accuracy."""

    texts: int
    micro_f1: float  # of the student's tags, with the teacher's taken for the truth
    best_probability: float  # on the mean
    teachers_best_probability: float


class HeldOutTags(NamedTuple):
    """Rows of a training set, as a model that never saw them scored them."""

    rows: np.ndarray
    scored: Scored


def estimate(prepared: Prepared, parts: list[HeldOutTags] | None) -> Estimate | None:
    """None where nothing could be held out."""
    if not parts:
        return None
    found = estimate_from(prepared.training_set, parts)
    return replace(found, held_out_by=prepared.held_out_by, near_copies=prepared.n_near_copies)


def estimate_from(training_set: TrainingSet, parts: list[HeldOutTags]) -> Estimate:
    rows = np.concatenate([part.rows for part in parts])
    given = vstack([scored.candidates.sparse(scored.given) for _, scored in parts], "csr")
    label_set = training_set.label_set
    Y, names = Hierarchy(label_set).closed(training_set.Y), label_set.names
    true, sizes = Y[rows], Y.getnnz(axis=0)
    hits, occurs = (
        int(true.multiply(given).count_nonzero()),
        true.getnnz(axis=0) + given.getnnz(axis=0),
    )
    rare = np.flatnonzero(sizes < FEWEST_TO_LEARN)
    return Estimate(
        len(rows),
        2 * hits / max(true.nnz + given.nnz, 1),
        float(label_f1(true, given).sum() / max(np.count_nonzero(occurs), 1)),
        hits / max(given.nnz, 1),
        hits / max(true.nnz, 1),
        {names[c]: int(sizes[c]) for c in rare[np.argsort(sizes[rare], kind="stable")]},
    )
