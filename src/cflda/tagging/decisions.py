"""From a model's scores to each document's named tags."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cflda.checks import check_number
from cflda.features.view import WORDS
from cflda.metrics import cutoffs
from cflda.models.stacking.estimator import StackedClassifier
from cflda.models.stacking.pairs import Labels, by_label
from cflda.models.stacking.stack import Stack
from cflda.models.stacking.thresholds import HeldOut
from cflda.storage.model_file import TrainedModel
from cflda.tagging.batches import Batch


@dataclass(frozen=True)
class Rule:
    """What replaces a model's own thresholds, if anything does."""

    top_k: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.top_k is not None:
            check_number("top_k", self.top_k, whole=True, least=1)
        if self.threshold is not None:
            check_number("threshold", self.threshold)


class Scored(NamedTuple):
    """Documents × labels or, with `labels`, documents × the places of their shortlists."""

    scores: np.ndarray
    margins: np.ndarray  # over the model's thresholds
    given: np.ndarray  # by the model's own rule
    labels: Labels = None


def deciding_stack(model: TrainedModel, batch: Batch) -> Stack | None:
    """The stack that scores this batch, if the model has one."""
    if model.stack is not None and batch.has_texts:
        return model.stack
    return model.estimator.stack_ if isinstance(model.estimator, StackedClassifier) else None


def score_batch(model: TrainedModel, batch: Batch) -> Scored:
    if (stack := deciding_stack(model, batch)) is None:
        scores = model.estimator.label_scores(batch.views[WORDS])
        margins = model.estimator.margins(scores)
        return Scored(scores, margins, margins > 0)
    scores, labels = stack.probabilities(batch.views, model.estimator.n_jobs)
    starts = batch.views[WORDS].indptr
    return decide(model, stack, scores, labels, has_words=starts[1:] > starts[:-1])


def decide(
    model: TrainedModel,
    stack: Stack,
    chances: np.ndarray,
    labels: Labels,
    has_words: np.ndarray | bool = True,
) -> Scored:
    """The labels over their thresholds or, where each document has one, a known text's best."""
    margins = chances - by_label(stack.thresholds, labels)
    if model.one_label_from is None:
        return Scored(chances, margins, margins > 0, labels)
    is_known = chances.sum(axis=1) > np.where(has_words, model.one_label_from, 0.5)
    return Scored(chances, margins, cutoffs.top_k(chances, 1) & is_known[:, None], labels)


def decide_held_out(model: TrainedModel, held: HeldOut) -> Scored:
    """The same for the documents that a stack held out in training."""
    return decide(model, model.stack or model.estimator.stack_, held.probabilities, held.labels)


def name_tags(model: TrainedModel, scored: Scored, rule: Rule) -> list[dict[str, float]]:
    """Each document's labels with their scores, best first."""
    scores, _, given, labels = scored
    if rule.top_k is not None:
        given = cutoffs.top_k(scores, rule.top_k)
    if rule.threshold is not None:
        given = (scores > rule.threshold) & (given | (rule.top_k is None))
    rows, columns = np.nonzero(given)
    values = scores[rows, columns]
    columns = columns if labels is None else labels[rows, columns]
    tags: list[dict[str, float]] = [{} for _ in scores]
    for entry in np.argsort(-values, kind="stable"):
        tags[rows[entry]][model.labels[columns[entry]]] = float(values[entry])
    return tags
