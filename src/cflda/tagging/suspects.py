"""Training labels that are likely to be wrong. No model judges a document that it learned from."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.held_out import FEWEST_TO_LEARN
from cflda.core.hierarchy import Hierarchy
from cflda.core.model import Model
from cflda.core.training import hold_out, train
from cflda.features.corpus import Corpus
from cflda.formats.documents import Document
from cflda.formats.notes import quietly
from cflda.models.stacking.decision_rule import Scored
from cflda.models.stacking.stage import Evidence, fit_stage
from cflda.tagging.review import Finding, disagreements

LEAST_RECALL = 0.25  # of a label, out of fold, for the model to have a say on it
# A label is likelier wrong than right if the model's odds against it exceed those against a
# slip: one label in so many, toward any one of the other labels, of which so many are at hand.
LABELS_A_SLIP, MOST_OTHER_LABELS = 16, 64


class HeldOutReview(NamedTuple):
    """Where held-out scores differ from the labels."""

    findings: list[Finding]
    suspects: list[Finding]  # those of the findings that are likely to be the labels' fault
    unjudged_labels: list[str]


def review_held_out(model: Model, corpus: Corpus, documents: list[Document]) -> HeldOutReview:
    """Train again as the model was trained, in folds, on these documents' present labels."""
    prepared, parts = hold_out(
        model.specification.without_targets(), corpus, len(documents), model.n_jobs
    )
    training_set, names = prepared.training_set, list(prepared.training_set.label_set.names)
    Y = Hierarchy(training_set.label_set).closed(training_set.Y)
    if not parts:
        return HeldOutReview([], [], names)
    held = np.concatenate([part.rows for part in parts])
    scored = Scored.join([part.scored for part in parts])
    given = scored.candidates.sparse(scored.given)
    is_judged = _recalls(Y[held], given, Y.getnnz(axis=0)) >= LEAST_RECALL
    chances = scored.scores if model.predictor.has_probabilities else _calibrated(scored, Y[held])

    # A copy that training left out is judged by the scores of the text that stands for it.
    place_of = np.full(len(training_set) + 1, -1)
    place_of[held] = np.arange(len(held))
    places = place_of[prepared.places]
    rows = np.flatnonzero(places >= 0)
    scores, given, chances = (
        scored.candidates.sparse(each)[places[rows]]
        for each in (scored.scores, scored.given, chances)
    )
    judged = {names[column] for column in np.flatnonzero(is_judged)}
    scored_documents = [documents[row] for row in rows]
    findings = list(disagreements(scored_documents, names, scores, given, chances, judged))
    bar = math.log(LABELS_A_SLIP * np.clip(len(names) - 1, 1, MOST_OTHER_LABELS))
    suspects = [
        f for f in findings if f.disagreement.surprise > bar and not f.document.is_confirmed
    ]
    return HeldOutReview(findings, suspects, [name for name in corpus.labels if name not in judged])


def model_without(model: Model, corpus: Corpus, rows: list[int]) -> Model | None:
    """One like it that has seen neither these documents nor their copies, if any are left."""
    keys, _ = model.keys(corpus.X, corpus.texts or [None])
    rest = corpus.take(np.flatnonzero(~np.isin(keys, keys[rows])))
    if not 0 < rest.Y.nnz < np.prod(rest.Y.shape):
        return None
    with quietly():
        return train(
            model.specification.without_targets(), replace(rest, groups=None), n_jobs=model.n_jobs
        )


def _recalls(Y: csr_matrix, given: csr_matrix, sizes: np.ndarray) -> np.ndarray:
    """By label. One with a few documents has that of all labels with as few."""
    kinds = np.where(
        sizes < FEWEST_TO_LEARN, sizes.clip(1), FEWEST_TO_LEARN + np.arange(len(sizes))
    )
    hits, trials = (np.bincount(kinds, each.sum(axis=0).A1) for each in (Y.multiply(given), Y))
    return (hits / (trials + 1))[kinds]


def _calibrated(scored: Scored, Y: csr_matrix) -> np.ndarray:
    """Probabilities for held-out scores of any kind."""
    scores, candidates = scored.scores.astype(np.float64), scored.candidates
    scores = np.log(scores) if scores.min() > 0 else scores
    shares = np.ones(scores.shape) * candidates.by_label(Y.getnnz(axis=0) / Y.shape[0])
    evidence = Evidence(scores[None], shares, np.zeros((0, len(scores))), candidates)
    truth = candidates.truth(Y)
    return fit_stage(evidence, truth, seed=0).left_out(evidence, truth)
