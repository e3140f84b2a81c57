"""Text that nearly all documents share, such as a template or a footer. No view reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.excerpts import Stretch
from cflda.features.phrase_keys import run_keys
from cflda.features.phrases import WORD, is_among
from cflda.state import check_array, stored

RUN = 8  # words in a row
NEARLY_ALL, FEWEST_TEXTS = 0.8, 4
SAMPLE, LONGEST = 200, 100_000  # texts to learn from, and characters of each


@stored("boilerplate")
@dataclass(frozen=True, eq=False)
class Boilerplate:
    """The sorted checksums of the shared runs of words."""

    keys: np.ndarray

    @classmethod
    def learn(cls, texts: Sequence[str], Y: csr_matrix | None = None) -> Self | None:
        """Each label counts alike, since a form that one label's texts lack tells them apart."""
        if len(texts) < FEWEST_TEXTS:
            return None
        weights = np.ones(len(texts)) if Y is None else _balancing_weights(Y)
        drawn = np.random.default_rng(0).choice(len(texts), SAMPLE, p=weights / weights.sum())
        rows, times = np.unique(drawn, return_counts=True)
        runs = [np.unique(_runs(WORD.findall(_both_ends(texts[row])))) for row in rows]
        keys, places = np.unique(np.concatenate(runs), return_inverse=True)
        holders = np.bincount(places, np.repeat(times, list(map(len, runs))))
        shared = keys[holders >= NEARLY_ALL * SAMPLE]
        shared = np.setdiff1d(shared, _runs(["0"] * RUN))  # any table of figures has that one
        return cls(shared) if len(shared) else None

    def kept(self, text: str) -> list[Stretch]:
        """The stretches of a text that lie outside it."""
        words = list(WORD.finditer(text))
        is_start = is_among(_runs([word[0] for word in words]), self.keys)
        if not is_start.any():
            return [(0, len(text))]
        is_own = np.convolve(is_start, np.ones(RUN)) == 0
        edges = np.flatnonzero(np.diff(is_own, prepend=False, append=False)).tolist()
        starts = [0, *(word.start() for word in words[1:]), len(text)]
        pairs = zip(edges[::2], edges[1::2], strict=True)
        return [(starts[first], starts[stop]) for first, stop in pairs]

    def removed(self, text: str) -> str:
        return "".join(text[start:end] for start, end in self.kept(text))

    def places(self, text: str) -> np.ndarray:
        """For each character that `removed` leaves, where it is in the text."""
        return np.concatenate([np.zeros(0, int), *(np.arange(*each) for each in self.kept(text))])

    def check(self) -> None:
        check_array("its boilerplate", self.keys, (self.keys.size,), np.uint64)


def _runs(words: list[str]) -> np.ndarray:
    """A key for each run. Numbers are all alike, as a template's dates and pages differ."""
    spelled = ("0" if word.isdecimal() else word.lower() for word in words)
    keys = np.array([crc32(word.encode()) for word in spelled], np.uint64)
    return run_keys(keys, np.array([0, len(keys)]), RUN)[0]


def _both_ends(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"


def _balancing_weights(Y: csr_matrix) -> np.ndarray:
    """Each label's documents add up to 1, and so do those with no label."""
    has_none = Y.getnnz(axis=1) == 0
    return Y @ (1 / Y.getnnz(axis=0).clip(1)) + has_none / max(has_none.sum(), 1)
