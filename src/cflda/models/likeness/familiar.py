"""Whether a text is on a model's topic."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from cflda.checks import check_number
from cflda.features.view import Views
from cflda.models.likeness.examples import Examples, sample, stacked
from cflda.models.stacking.stack import OffTopicFilter
from cflda.state import stored

MOST_KEPT, MOST_TRIED = 4096, 10_000
# Chosen once, for all corpora, on training parts.
DOUBTED_SHARE = 0.003  # of texts like the training texts
LEAST_OF_VECTORS, LEAST_OF_NGRAMS = 0.1, 0.02  # the bar where no text is there to set one
HALF_TRUSTED = 10  # so many texts move the bar half of the way to where they put it
FADE = 0.15  # this far below the bar, as a share of it, nothing is left


@stored("familiar-texts")
@dataclass(frozen=True, eq=False)
class FamiliarTexts(OffTopicFilter):
    """A text is on the topic if it is as near to one of these as they are to each other."""

    view: str
    texts: Examples
    bar: float

    @classmethod
    def learn(cls, view: str, parts: list[Any], names: Examples, seed: int) -> Self:
        """From some matrices of texts, and the rows of the labels' names."""
        texts = stacked([part[sample(part.shape[0], MOST_TRIED, seed)] for part in parts])
        n_texts, least = texts.shape[0], LEAST_OF_NGRAMS if issparse(texts) else LEAST_OF_VECTORS
        tried = texts[np.random.default_rng(seed).permutation(n_texts)[:MOST_TRIED]]
        kept = Examples.of(tried[:MOST_KEPT], names.rows[sample(len(names), MOST_KEPT, seed)])
        if not n_texts or len(kept) < 2:
            return cls(view, kept, least)
        first, second = kept.nearest(tried, 2)[1].T
        nearest = np.r_[second[:MOST_KEPT], first[MOST_KEPT:]]  # a kept text's nearest is itself
        # Blank texts and copies say nothing of how far off a new text may be.
        if not len(nearest := nearest[(first > 0) & (nearest < 0.99)]):
            return cls(view, kept, least)
        # A small sample has no texts as far out as the next ones will be.
        low = min(np.quantile(nearest, DOUBTED_SHARE), nearest.mean() - 2 * nearest.std())
        trust = len(nearest) / (len(nearest) + HALF_TRUSTED)
        return cls(view, kept, least + max(float(low) - least, 0) * trust)

    def shares(self, views: Views) -> np.ndarray:
        blocks = self.texts.in_blocks(views[self.view])
        nearest = np.concatenate([block.max(axis=1) for block in blocks]).astype(np.float64)
        return (1 + (nearest / self.bar - 1) / FADE).clip(1e-6, 1)

    def check(self, widths: Any) -> None:
        self.texts.check(widths[self.view])
        check_number("bar", self.bar, least=1e-6, most=2)
