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
def pair_features(
    scores: np.ndarray, label_share: np.ndarray, facts: np.ndarray, least_share: float
) -> np.ndarray:
    """Each score's lead over the best other label, each score, the label's share, each fact."""
    n, n_documents, width = scores.shape
    features = np.empty((2 * n + 1 + len(facts), n_documents, width))
    for f in range(n):
        leads = lead_over_others(scores[f])
        for d in range(n_documents):
            for c in range(width):
                features[f, d, c], features[n + f, d, c] = leads[d, c], scores[f, d, c]
    for d in range(n_documents):
        for c in range(width):
            features[2 * n, d, c] = np.log(max(label_share[d, c], least_share))
        for f in range(len(facts)):
            features[2 * n + 1 + f, d] = facts[f, d]
    return features


@kernel()
def bounded_chances(logits: np.ndarray, label_share: np.ndarray, least: float) -> np.ndarray:
    """Probabilities from `least` to 1 − `least`. A label with no share gets the lowest."""
    chances = np.empty(logits.shape)
    for d in range(len(logits)):
        for c in range(logits.shape[1]):
            chance = 1 / (1 + np.exp(-logits[d, c])) if label_share[d, c] > 0 else 0.0
            chances[d, c] = min(max(chance, least), 1 - least)
    return chances


@kernel()
def label_moments(
    logits: np.ndarray,
    truth: np.ndarray,
    known: np.ndarray,
    labels: np.ndarray,
    changes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """By label: the gradient of its pairs' log-likelihood in its two changes, and −Hessian."""
    gradient, hessian = np.zeros((len(changes), 2)), np.zeros((len(changes), 2, 2))
    for d in range(len(logits)):
        for c in range(logits.shape[1]):
            if known[d, c]:
                x, label = logits[d, c], labels[d, c]
                chance = 1 / (1 + np.exp(-(x + changes[label, 0] + changes[label, 1] * x)))
                error, curvature = truth[d, c] - chance, chance * (1 - chance)
                gradient[label, 0] += error
                gradient[label, 1] += error * x
                hessian[label, 0, 0] += curvature
                hessian[label, 0, 1] += curvature * x
                hessian[label, 1, 0] += curvature * x
                hessian[label, 1, 1] += curvature * x * x
    return gradient, hessian


@kernel()
def document_facts(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    counted: np.ndarray,
    is_known: np.ndarray,
    rarity: np.ndarray,
    lengths: np.ndarray,
    rarest: float,
) -> np.ndarray:
    """2 × documents: ln(1 + the known words' total in `counted`), and their share of the rarity."""
    facts = np.empty((2, len(starts) - 1))
    for d in range(len(starts) - 1):
        length = tokens = known = 0.0
        for entry in range(starts[d], starts[d + 1]):
            length += counted[entry] * is_known[words[entry]]
            tokens += counts[entry] * is_known[words[entry]]
            known += counts[entry] * rarity[words[entry]]
        facts[0, d] = np.log1p(length)
        facts[1, d] = known / max(known + (lengths[d] - tokens) * rarest, 1)
    return facts
