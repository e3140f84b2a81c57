"""Made-up texts that belong to no label, so that the decision stage knows what such a text is like.

A text on another subject shares a corpus's commonest words, meets a few others by chance, and is
otherwise unknown. These are training texts with most other words garbled or swapped at random.
"""

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.weights import chi_square_weight
from cflda.features.words import WordView

# Chosen once, for all corpora, on documents held out of training parts.
SHARE, FEWEST = 0.03, 200
COMMON_SHARE = 0.4
GARBLED = (0.5, 1.0)
MOST_CHARACTERS = 2000


def synthetic_negatives(
    texts: list[str], words: WordView, X: csr_matrix, Y: csr_matrix, n_held_out: int
) -> list[str]:
    """As many as suit a stage that learns from `n_held_out` real texts."""
    random, telling = np.random.default_rng(0), chi_square_weight(X, Y, 1.0) ** 2
    totals = np.bincount(X.indices, X.data, X.shape[1])
    # The words that tell least, up to this share of tokens, belong to the language alone.
    order = np.argsort(telling / np.maximum(totals, 1), kind="stable")
    is_common = np.zeros(X.shape[1], bool)
    is_common[order[totals[order].cumsum() <= COMMON_SHARE * totals.sum()]] = True
    others = np.flatnonzero(~is_common)

    def foreign(text: str) -> str:
        spans, garbled = words.spans(text), random.uniform(*GARBLED)
        pieces, position = [], 0
        for token, start, end in spans:
            column = words.index.get(token)
            if start >= position and (column is None or not is_common[column]):
                other = (
                    words.vocabulary[others[random.integers(len(others))]] if len(others) else token
                )
                if random.random() < garbled:
                    second = words.vocabulary[random.integers(words.n_columns)]
                    other = (
                        other[::-1][: len(other) // 2 + 1] + second[::-1][: len(second) // 2 + 1]
                    )
                pieces += [text[position:start], other]
                position = end
        return "".join([*pieces, text[position:]])

    rows = random.integers(
        len(texts), size=max(round(SHARE * n_held_out), min(FEWEST, 2 * n_held_out))
    )
    return [foreign(texts[row][:MOST_CHARACTERS]) for row in rows]
