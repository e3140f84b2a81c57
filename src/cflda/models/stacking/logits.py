"""The decision stage's loops over many pairs: its regression, and what it is told."""

import numpy as np

from cflda.native.jit import kernel

BLOCK = 256  # pairs, whose features stay in the cache through all terms


@kernel()
def regression_logits(
    features: np.ndarray,
    scales: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    knots: np.ndarray,
    curved_scale: float,
    coefficients: np.ndarray,
    intercept: float,
) -> np.ndarray:
    """`Terms.each` times the coefficients, for features × pairs, added in that order."""
    low, high, mean, spread = scales
    n, n_pairs = features.shape
    logits, standard = np.full(n_pairs, intercept), np.empty((n, BLOCK))
    for start in range(0, n_pairs, BLOCK):
        out = logits[start : start + BLOCK]
        for f in range(n):
            x, given, coefficient = standard[f], features[f, start : start + BLOCK], coefficients[f]
            least, most, middle, unit = low[f], high[f], mean[f], spread[f]
            for i in range(len(out)):
                x[i] = (min(max(given[i], least), most) - middle) / unit
                out[i] += coefficient * x[i]
        term = n
        for k in range(len(knots)):
            for f in range(n):
                x, knot, coefficient = standard[f], knots[k, f], coefficients[term]
                for i in range(len(out)):
                    out[i] += coefficient * (curved_scale * max(x[i] - knot, 0.0))
                term += 1
        for f in range(n):
            for g in range(f, n):
                x, y, coefficient = standard[f], standard[g], coefficients[term]
                for i in range(len(out)):
                    out[i] += coefficient * (curved_scale * x[i] * y[i])
                term += 1
    return logits


@kernel()
def lead_over_others(scores: np.ndarray) -> np.ndarray:
    """Each score less the highest of its row's other scores."""
    leads = np.zeros(scores.shape)
    for d in range(len(scores) if scores.shape[1] > 1 else 0):
        first = second = -np.inf
        for score in scores[d]:
            first, second = max(first, score), max(second, min(first, score))
        for c in range(scores.shape[1]):
            leads[d, c] = scores[d, c] - (second if scores[d, c] >= first else first)
    return leads


@kernel()
def known_totals(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    counted: np.ndarray,
    is_known: np.ndarray,
    rarity: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each document: its known words' totals in `counted` and in `counts`, and its rarity."""
    totals = np.zeros((3, len(starts) - 1))
    for d in range(len(starts) - 1):
        for entry in range(starts[d], starts[d + 1]):
            totals[0, d] += counted[entry] * is_known[words[entry]]
            totals[1, d] += counts[entry] * is_known[words[entry]]
            totals[2, d] += counts[entry] * rarity[words[entry]]
    return totals[0], totals[1], totals[2]
