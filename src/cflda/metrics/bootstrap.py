"""How sure a difference between two methods is, over the documents that both were tested on."""

from collections.abc import Callable, Collection

import numpy as np
from scipy.sparse import csr_matrix, hstack

RESAMPLES = 4000
CELLS_PER_BLOCK = 2**22
METRICS = ("micro_f1", "macro_f1")

# The `difference`, its 95% interval from `low` to `high`, and a two-sided `p`.
Difference = dict[str, float]


def paired_bootstrap(
    truth: np.ndarray | csr_matrix,
    a: np.ndarray | csr_matrix,
    b: np.ndarray | csr_matrix,
    seed: int,
    resamples: int = RESAMPLES,
    empty: float = 0.0,
    swap_for: Collection[str] = ("macro_f1",),
) -> dict[str, Difference]:
    """For each of METRICS, a's F1 less b's. A label with no true and no given document has `empty`.

    Both methods are scored on the same resamples of the documents. A resample can't turn round the
    one document of a rare label, which makes Macro-F1 look surer than it is. So the p of each
    metric in `swap_for` is at least that of a test in which documents swap their two predictions.
    """

    def f1(counts: np.ndarray) -> np.ndarray:
        hits, sizes = np.hsplit(counts, 2)
        micro = 2 * hits.sum(axis=1) / sizes.sum(axis=1).clip(1)
        return np.array([micro, np.where(sizes > 0, 2 * hits / sizes.clip(1), empty).mean(axis=1)])

    truth, a, b = (csr_matrix(matrix, dtype=float) for matrix in (truth, a, b))
    n = truth.shape[0]
    # Each has a document's hits by label, and then its true plus its given labels.
    ours, theirs = (hstack([truth.multiply(x), truth + x], "csr") for x in (a, b))
    observed = (f1(np.ones((1, n)) @ ours) - f1(np.ones((1, n)) @ theirs))[:, 0]
    random, resampled, swapped = np.random.default_rng(seed), [], []
    most = max(CELLS_PER_BLOCK // max(n, ours.shape[1]), 1)
    for start in range(0, resamples, most):
        size = min(most, resamples - start)
        times = random.multinomial(n, np.full(n, 1 / n), size)
        resampled.append(f1(times @ ours) - f1(times @ theirs))
        moved = (random.random((size, n)) < 0.5) @ (theirs - ours)
        swapped.append(f1(np.ones(n) @ ours + moved) - f1(np.ones(n) @ theirs - moved))
    found = dict(zip(METRICS, map(_difference, observed, np.hstack(resampled)), strict=True))
    for (metric, own), null in zip(found.items(), np.hstack(swapped), strict=True):
        if metric in swap_for:
            own["p"] = max(own["p"], _p(null, own["difference"]))
    return found


def any_bootstrap(
    difference: Callable[[np.ndarray], float],
    n_documents: int,
    seed: int,
    resamples: int = RESAMPLES,
) -> Difference:
    """For any other measure, which `difference` works out afresh on the documents that it gets."""
    random = np.random.default_rng(seed)
    drawn = (random.integers(n_documents, size=n_documents) for _ in range(resamples))
    resampled = np.array([*map(difference, drawn)])
    return _difference(difference(np.arange(n_documents)), resampled[~np.isnan(resampled)])


def _difference(observed: float, resampled: np.ndarray) -> Difference:
    errors = resampled - resampled.mean()
    low, high = observed - np.quantile(errors, [0.975, 0.025])
    return {"difference": observed, "low": low, "high": high, "p": _p(errors, observed)}


def _p(null: np.ndarray, observed: float) -> float:
    return (1 + np.sum(np.abs(null) >= abs(observed) - 1e-12)) / (1 + len(null))
