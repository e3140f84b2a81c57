"""Made-up texts that belong to no label, so that the decision stage knows what such a text is like.

A text on another subject shares a corpus's commonest words, meets a few others by chance, and is
otherwise unknown. These are training texts with most other words garbled or swapped at random.
They keep no capitals and only the plainest signs, since an emoji or a "?" can carry a label.
"""

import re

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.weights import chi_square_weight
from cflda.features.words import WordView

# Chosen once, for all corpora, on documents held out of training parts.
SHARE, FEWEST = 0.03, 200
COMMON_SHARE = 0.4
GARBLED = (0.5, 1.0)
MOST_CHARACTERS = 2000
_TELLING_SIGNS = re.compile(r"[^\w.,'’-]+")  # \w keeps stop words, which lie between the tokens


def synthetic_negatives(
    texts: list[str], words: WordView, X: csr_matrix, Y: csr_matrix, n_held_out: int
) -> list[str]:
    """As many as suit a stage that learns from `n_held_out` real texts."""
    random, telling = np.random.default_rng(0), chi_square_weight(X, Y, 1.0) ** 2
    totals = np.bincount(X.indices, X.data, X.shape[1])
    # The words that tell least, up to this share of tokens, belong to the language alone.
    order = np.argsort(telling / np.maximum(totals, 1), kind="stable")
    is_common = np.zeros(X.shape[1], bool)
    is_common[order[totals[order].cumsum() < COMMON_SHARE * totals.sum()]] = True
    vocabulary, common = words.vocabulary, {words.vocabulary[c] for c in np.flatnonzero(is_common)}
    others = np.flatnonzero(~is_common)

    def negative(text: str) -> str:
        garbled, pieces, position = random.uniform(*GARBLED), [], 0
        for token, start, end in words.spans(text):
            if start < position:
                continue
            if token not in common:
                token = vocabulary[others[random.integers(len(others))]]
                if random.random() < garbled:
                    token = _half(token) + _half(vocabulary[random.integers(len(vocabulary))])
            pieces += [_TELLING_SIGNS.sub(" ", text[position:start]), token]
            position = end
        return "".join([*pieces, _TELLING_SIGNS.sub(" ", text[position:])])

    rows = random.integers(
        len(texts), size=max(round(SHARE * n_held_out), min(FEWEST, 2 * n_held_out))
    )
    return [negative(texts[row][:MOST_CHARACTERS]) for row in rows]


def _half(word: str) -> str:
    return word[::-1][: len(word) // 2 + 1]
