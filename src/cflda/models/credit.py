"""What the parts of a document add to its labels' scores."""

from typing import NamedTuple

import numpy as np


class WordCredit(NamedTuple):
    """How much each distinct word of one document speaks for each label."""

    words: np.ndarray  # columns of X
    credit: np.ndarray  # len(words) × labels; larger is stronger, and negative speaks against


class SpanCredit(NamedTuple):
    """How much each stretch `text[start:end]` speaks for each label. Stretches may overlap."""

    starts: np.ndarray
    ends: np.ndarray
    credit: np.ndarray  # stretches × labels


Credit = WordCredit | SpanCredit
