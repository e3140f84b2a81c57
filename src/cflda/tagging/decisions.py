"""From a model's scores to each document's named tags."""

from dataclasses import dataclass

import numpy as np

from cflda.checks import check_number
from cflda.features.view import WORDS
from cflda.metrics import cutoffs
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


def score_batch(model: TrainedModel, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Documents × labels: the scores, and whether the model's own thresholds give each label."""
    if model.stack is not None and batch.has_texts:
        scores = model.stack.probabilities(batch.views, model.estimator.n_jobs)
        return scores, scores > model.stack.thresholds
    scores = model.estimator.label_scores(batch.views[WORDS])
    return scores, model.estimator.margins(scores) > 0


def tag_batch(model: TrainedModel, batch: Batch, rule: Rule) -> list[dict[str, float]]:
    """Each document's labels with their scores, best first."""
    scores, given = score_batch(model, batch)
    if rule.top_k is not None:
        given = cutoffs.top_k(scores, rule.top_k)
    if rule.threshold is not None:
        given = (scores > rule.threshold) & (given | (rule.top_k is None))
    rows, columns = np.nonzero(given)
    values = scores[rows, columns]
    tags: list[dict[str, float]] = [{} for _ in scores]
    for entry in np.argsort(-values, kind="stable"):
        tags[rows[entry]][model.labels[columns[entry]]] = float(values[entry])
    return tags
