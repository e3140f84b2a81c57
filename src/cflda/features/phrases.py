"""Texts as sequences of words, in which a run of words is found by its key."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from cflda.features.phrase_keys import END, run_keys, split_words, whole_keys
from cflda.features.tokenizer import Tokenizer

MOST_CHARACTERS = 100_000  # of a text that are compared
# In the scripts that have no spaces, each character counts as a word.
WORD = re.compile(r"[^\W\u0e00-\u0e7f\u3040-\u9fff]+|\w")
_TOKENIZER = Tokenizer(strip_accents=True)
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")


class Runs(NamedTuple):
    """Runs of equally many words."""

    keys: np.ndarray
    places: np.ndarray  # of each one's first word, among all words
    texts: np.ndarray

    def where(self, is_kept: np.ndarray) -> "Runs":
        return Runs(*(values[is_kept] for values in self))


class Wording(NamedTuple):
    """Texts without their case, accents, punctuation and long numbers."""

    words: np.ndarray  # the keys of all texts' words
    starts: np.ndarray  # where each text's words start, and the last one's end

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def keeping(self, is_kept: np.ndarray) -> Self:
        """With only some of the words."""
        return type(self)(self.words[is_kept], np.r_[0, is_kept.cumsum()][self.starts])

    def of_texts(self, is_kept: np.ndarray) -> Self:
        """With no words for the other texts."""
        words = self.words[np.repeat(is_kept, self.lengths)]
        return type(self)(words, np.r_[0, np.cumsum(self.lengths * is_kept)])

    def runs(self, length: int) -> Runs:
        """All runs of so many words, text after text."""
        return Runs(*run_keys(self.words, self.starts, length))

    def whole_keys(self) -> np.ndarray:
        """Each text's key as one run. An empty text has 0."""
        return whole_keys(self.words, self.starts)


def read_wording(texts: Sequence[str]) -> tuple[Wording, np.ndarray]:
    """With a key of each text's letters alone, in which "don't" and "dont" agree, or 0 for none."""
    codes = b"".join(_plain(text[:MOST_CHARACTERS]).encode() + bytes([END]) for text in texts)
    words, starts, letters = split_words(np.frombuffer(codes, np.uint8), len(texts))
    return Wording(words, starts), letters


def is_among(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which keys are in a sorted array."""
    if not len(known):
        return np.zeros(len(keys), bool)
    return known[known.searchsorted(keys).clip(max=len(known) - 1)] == keys


def _plain(text: str) -> str:
    """With no sign beyond ASCII but for emoji, which can carry a label."""
    if text.isascii():
        return text.lower()
    return " ".join(_TOKENIZER.tokens(text) + _EMOJI.findall(text))
