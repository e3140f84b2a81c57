"""Generated corpora, for the demo and the tests. They say nothing about real text."""

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.corpus import Corpus

BACKGROUND_SHARE = 0.6
WORD_CONCENTRATION = 0.05
LABELS_PER_THEME = 4
THEME_BOOST = 8


def generate_corpus(
    *, documents: int, words: int, labels: int, cardinality: float, length: int, seed: int
) -> Corpus:
    """Draw documents with a mean of `cardinality` labels and `length` tokens.

    Labels are unequally common and come in themes, which tend to occur together. A token comes
    from one of its document's labels or from a Zipfian background.
    """
    random = np.random.RandomState(seed)
    background = _normalised(1 / np.arange(1, words + 1))
    topics = random.dirichlet(np.full(words, WORD_CONCENTRATION), labels)
    popularity = _normalised(1 / np.arange(2, labels + 2))
    theme = np.arange(labels) % max(labels // LABELS_PER_THEME, 1)

    X, Y = np.zeros((documents, words), np.int32), np.zeros((documents, labels), np.int8)
    for row in range(documents):
        in_theme = theme == random.choice(theme, p=popularity)
        odds = _normalised(popularity * np.where(in_theme, THEME_BOOST, 1))
        size = min(1 + random.poisson(cardinality - 1), labels)
        chosen = random.choice(labels, size, replace=False, p=odds)
        mixture = random.dirichlet(np.full(size, 2.0)) @ topics[chosen]
        word_odds = BACKGROUND_SHARE * background + (1 - BACKGROUND_SHARE) * mixture
        X[row] = random.multinomial(1 + random.poisson(length - 1), _normalised(word_odds))
        Y[row, chosen] = 1
    return Corpus(
        csr_matrix(X, dtype=np.float64),
        csr_matrix(Y),
        [f"word{index}" for index in range(words)],
        [f"label{index}" for index in range(labels)],
    )


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
