"""What the words of the labels' names, and the forms of one word, say of a text."""

import re
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.tokenizer import Tokenizer, first_tokens
from cflda.features.words import WordView

STEM = 5  # characters that the forms of a word share, if it has so many
LEAST_LIKENESS = 0.6
MOST_FORMS = 200  # that are compared with one word of a name
_DIGIT = re.compile(r"\d")  # a code such as "a123" has no other forms
_NOT_A_NAME = re.compile(r"[\d\W_]*|\S*://\S*")


class Lexicon(NamedTuple):
    """Sparse matrices over a vocabulary."""

    names: csr_matrix  # labels × words: each name as a document
    cover: csr_matrix  # words × labels: how much of the name the word, or a form of it, is
    stems: np.ndarray  # by word: one number for all that begin alike


def name_text(label: str) -> str:
    """A label's name as words. A number or an address has none."""
    return "" if _NOT_A_NAME.fullmatch(label) else label.replace("_", " ")


def name_tokens(labels: list[str], tokenizer: Tokenizer) -> list[list[str]]:
    """The distinct words of each name."""
    texts = map(name_text, labels)
    return [list(dict.fromkeys(first_tokens(tokenizer, text, 1000))) for text in texts]


def make_lexicon(words: WordView, names: list[list[str]], X: csr_matrix) -> Lexicon:
    """All of the names' tokens must be among the `words`, whose counts are X."""
    sizes = np.array(list(map(len, names)))
    columns = np.array([words.index[token] for name in names for token in name], int)
    labels, shape = np.repeat(np.arange(len(names)), sizes), (len(names), words.n_columns)
    # A rare word is more of a name than a common one.
    rarity = np.log((2 + X.shape[0]) / (1 + X.getnnz(axis=0)))[columns]
    parts = csr_matrix((rarity / np.bincount(labels, rarity)[labels], (labels, columns)), shape)
    cover = (parts @ _likeness(words.vocabulary, np.unique(columns))).T.tocsr().astype(np.float32)
    starts = [word if _DIGIT.search(word) else word[:STEM] for word in words.vocabulary]
    stems = np.unique(starts, return_inverse=True)[1]
    return Lexicon(parts.sign(), cover, stems.astype(np.int32))


def _likeness(vocabulary: list[str], wanted: np.ndarray) -> csr_matrix:
    """Words × words, in the `wanted` rows: near 1 for two that differ only in a short ending."""
    order = sorted(range(len(vocabulary)), key=vocabulary.__getitem__)
    place_of = {column: place for place, column in enumerate(order)}
    entries: list[tuple[float, int, int]] = []
    for row in wanted.tolist():
        word = vocabulary[row]
        if _DIGIT.search(word):
            entries.append((1.0, row, row))
            continue
        start = word[: max(3, int(np.ceil(LEAST_LIKENESS * len(word))))]
        for step in (1, -1):
            place = place_of[row] - (step < 0)
            while 0 <= place < len(order) and abs(place - place_of[row]) < MOST_FORMS:
                if not (other := vocabulary[order[place]]).startswith(start):
                    break
                shared = len(commonprefix([word, other]))  # noqa: RUF071
                likeness = shared / max(len(word), len(other))
                if likeness == 1 or (likeness >= LEAST_LIKENESS and shared >= 3):
                    entries.append((likeness, row, order[place]))
                place += step
    values, rows, columns = np.array(entries).reshape(-1, 3).T
    return csr_matrix((values, (rows.astype(int), columns.astype(int))), (len(vocabulary),) * 2)
