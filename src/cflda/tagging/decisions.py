"""From a model's scores to each document's named tags."""

import numpy as np
from scipy.sparse import csr_matrix

from cflda.metrics import cutoffs
from cflda.models.validation import check_number
from cflda.storage.model_file import TrainedModel

MAX_BATCH = 1000
MAX_SCORES = 2_000_000


def batch_size(model: TrainedModel) -> int:
    """Documents to score at once. The scores are dense, so more labels mean fewer documents."""
    return max(min(MAX_BATCH, MAX_SCORES // len(model.labels)), 1)


def check_rule(top_k: int | None, threshold: float | None) -> None:
    """Raise `InputError` unless these can replace a model's own thresholds."""
    if top_k is not None:
        check_number("top_k", top_k, whole=True, least=1)
    if threshold is not None:
        check_number("threshold", threshold)


def tag_rows(
    model: TrainedModel, X: csr_matrix, top_k: int | None, threshold: float | None
) -> list[dict[str, float]]:
    """Each row's labels with their scores, best first."""
    scores = model.estimator.label_scores(X)
    if top_k is None and threshold is None:
        given = model.estimator.margins(scores) > 0
    else:
        given = np.ones(scores.shape, bool) if top_k is None else cutoffs.top_k(scores, top_k)
        if threshold is not None:
            given &= scores > threshold
    rows, columns = np.nonzero(given)
    values = scores[rows, columns]
    tags: list[dict[str, float]] = [{} for _ in scores]
    for entry in np.argsort(-values, kind="stable"):
        tags[rows[entry]][model.labels[columns[entry]]] = float(values[entry])
    return tags
