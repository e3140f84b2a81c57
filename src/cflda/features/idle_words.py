"""Words that say nothing of any label. A text of such words alone is read as an empty one.

A model scales a text to unit length, so it would take a lone "the" for strong evidence.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.words import WordView
from cflda.state import Uncached, stored

# No negation or question word is here, since one of those may be a whole answer.
FUNCTION_WORDS = (
    *("a", "an", "the", "this", "that", "these", "those", "and", "or", "but", "so", "if", "as"),
    *("of", "to", "in", "on", "at", "by", "for", "with", "from", "into", "there"),
    *("am", "is", "are", "was", "were", "be", "been", "has", "have", "had", "s", "m", "ve"),
    *("i", "me", "my", "we", "us", "our", "you", "your", "it", "its"),
    *("he", "him", "his", "she", "her", "they", "them", "their"),
)
# In any language, such words are among those of so many of the documents.
COMMON_SHARE, FEWEST_COMMON = 0.2, 10
# A word tells if it takes some label's share this far toward 1, with so many documents added.
TELLING, ADDED_DOCUMENTS = 0.5, 3
LONGEST = 60  # characters
_PLAIN_SIGNS = str.maketrans(dict.fromkeys(".,;?!'’\"-", " "))  # others, as in ":)", may tell


@stored("idle-words")
@dataclass(frozen=True, eq=False)
class IdleWords(Uncached):
    """In lower case."""

    words: list[str]

    @classmethod
    def learn(
        cls, view: WordView, X: csr_matrix, Y: csr_matrix, texts: list[str], names: Iterable[str]
    ) -> Self:
        """From labelled texts, their counts, and the labels' names, which are never idle."""
        holders, index = X.getnnz(axis=0), view.index
        is_common = holders >= max(COMMON_SHARE * len(texts), FEWEST_COMMON)
        words = {*FUNCTION_WORDS, *(view.vocabulary[at] for at in np.flatnonzero(is_common))}
        known = sorted(words & index.keys())
        if known and Y.nnz:
            columns, shares = [index[word] for word in known], Y.getnnz(axis=0) / len(texts)
            together, sizes = (X[:, columns].sign().T @ Y).toarray(), holders[columns, None]
            gains = (together - sizes * shares) / (sizes + ADDED_DOCUMENTS) / (1 - shares + 1e-9)
            words -= {known[at] for at in np.flatnonzero(gains.max(axis=1) >= TELLING)}
        words = set(map(str.lower, words)) - set(map(str.lower, names))
        # Where people gave such a text a label, it says something: by its rarest word, at least.
        for row in np.flatnonzero(Y.getnnz(axis=1)).tolist():
            if found := _only(words, texts[row]):
                words.remove(min(found, key=lambda w: holders[index[w]] if w in index else 0))
        return cls(sorted(words))

    def fill(self, text: str) -> bool:
        """Whether a text has some of these words, and nothing else."""
        return bool(_only(self._set, text))

    @cached_property
    def _set(self) -> frozenset[str]:
        return frozenset(self.words)


def _only(words: Collection[str], text: str) -> list[str]:
    """The text's words, if all are among these."""
    found = text.lower().translate(_PLAIN_SIGNS).split() if len(text) <= LONGEST else []
    return found if all(map(words.__contains__, found)) else []
