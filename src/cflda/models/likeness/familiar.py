"""Whether a text is on a model's topic."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, eye, issparse

from cflda.checks import check_number
from cflda.features.view import Views
from cflda.models.likeness.examples import Examples, sample, stacked
from cflda.models.likeness.merging import FEWEST_MEMBERS, grouped, lengths, prototypes, unit_rows
from cflda.models.stacking.stack import OffTopicFilter
from cflda.state import check_array, stored

MOST_MERGED, MOST_NAMES, MOST_TRIED = 6144, 4096, 10_000
# Chosen once, for all corpora, on training parts.
DOUBTED_SHARE = 0.003  # of texts like the training texts
LEAST_OF_VECTORS, LEAST_OF_NGRAMS = 0.1, 0.02  # the bar where no text is there to set one
FEWEST_SPARSE, LEAST_KNOWN = 50, 0.1
HALF_TRUSTED = 10  # so many texts move the bar half of the way to where they put it
FADE = 0.15  # this far below the bar, as a share of it, nothing is left


def learn_filter(
    view: str, parts: list[Any], names: Examples, seed: int, subject: np.ndarray | None = None
) -> OffTopicFilter:
    """From some matrices of texts, and the rows of the labels' names.

    If the view takes the texts' common `subject` off their vectors, the filter puts it back.
    """
    texts = stacked([part[sample(part.shape[0], MOST_TRIED, seed)] for part in parts])
    texts = _with_subject(texts, subject)
    has_text = np.flatnonzero(lengths(texts))
    texts = texts[np.random.default_rng(seed).permutation(has_text)[:MOST_TRIED]]
    groups = grouped(texts[:MOST_MERGED])
    # Few texts share too few n-grams for their prototypes to stand for them.
    if texts.shape[0] and groups.nnz < (FEWEST_SPARSE if issparse(texts) else FEWEST_MEMBERS):
        return KnownShare(view, LEAST_KNOWN)
    some_names = names.matrix[sample(len(names), MOST_NAMES, seed)]
    return replace(FamiliarTexts.learn(view, texts, groups, some_names), subject=subject)


@stored("familiar-texts")
@dataclass(frozen=True, eq=False)
class FamiliarTexts(OffTopicFilter):
    """A text is on the topic if it is as near to a prototype or a name as training texts are."""

    view: str
    texts: Examples  # the prototypes and the names
    bar: float
    subject: np.ndarray | None = None

    @classmethod
    def learn(cls, view: str, texts: Any, groups: csr_matrix, names: Any) -> Self:
        """From rows of which none is blank, and the groups of the first ones."""
        merged, later = texts[: groups.shape[1]], texts[groups.shape[1] :]
        kept = Examples.of(prototypes(groups, merged), names)
        least = LEAST_OF_NGRAMS if issparse(texts) else LEAST_OF_VECTORS
        if not groups.nnz:
            return cls(view, kept, least)
        # A new text is in no prototype, so each member is taken out of its own.
        own, members = groups.nonzero()
        places, likeness = kept.nearest(merged[members], 2)
        to_others = np.where(places[:, 0] == own, likeness[:, 1], likeness[:, 0])
        fellows = groups[own] - eye(groups.shape[1], dtype=np.float32, format="csr")[members]
        to_own = csr_matrix(merged[members]).multiply(prototypes(fellows, merged)).sum(axis=1).A1
        nearest = np.r_[np.maximum(to_own, to_others), kept.nearest(later, 1)[1].ravel()]
        # Copies say nothing of how far off a new text may be.
        if not len(nearest := nearest[nearest < 0.99]):
            return cls(view, kept, least)
        # A small sample has no texts as far out as the next ones will be.
        low = min(np.quantile(nearest, DOUBTED_SHARE), nearest.mean() - 2 * nearest.std())
        trust = len(nearest) / (len(nearest) + HALF_TRUSTED)
        return cls(view, kept, least + max(float(low) - least, 0) * trust)

    def shares(self, views: Views) -> np.ndarray:
        blocks = self.texts.in_blocks(_with_subject(views[self.view], self.subject))
        return _shares(np.concatenate([block.max(axis=1) for block in blocks]), self.bar)

    def check(self, widths: Any) -> None:
        self.texts.check(widths[self.view])
        if self.subject is not None:
            check_array("subject", self.subject, (widths[self.view],), np.float32, (-1e3, 1e3))
        check_number("bar", self.bar, least=1e-6, most=2)


@stored("known-share")
@dataclass(frozen=True, eq=False)
class KnownShare(OffTopicFilter):
    """For very few texts: it withholds those that the view hardly knows, whose rows are short."""

    view: str
    bar: float

    def shares(self, views: Views) -> np.ndarray:
        return _shares(lengths(views[self.view]), self.bar)

    def check(self, widths: Any) -> None:
        if self.view not in widths:
            raise ValueError("its filter reads a view that it lacks")
        check_number("bar", self.bar, least=1e-6, most=2)


def _with_subject(rows: Any, subject: np.ndarray | None) -> Any:
    return rows if subject is None else unit_rows(rows + subject * (lengths(rows) > 0)[:, None])


def _shares(familiarity: np.ndarray, bar: float) -> np.ndarray:
    return (1 + (familiarity.astype(np.float64) / bar - 1) / FADE).clip(1e-6, 1)
