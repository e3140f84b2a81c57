"""Counting each word's class frequency in the training part of each split."""

from pathlib import Path

import numpy as np

from cflda.features.weights import class_frequency, class_frequency_weight
from cflda.study.steps.store import Data, write_arrays


def count_frequencies(data: Data, output: Path) -> None:
    """Write the class frequencies, and the mean of Eq. (2) on the first split.

    The mean involves no sampling, so `./run verify` can hold it to many digits.
    """
    X, Y = data.corpus.X, data.corpus.Y
    frequency = np.array([class_frequency(X[train], Y[train]) for train, _ in data.splits])
    weights = class_frequency_weight(frequency[0], Y.shape[1], 2.0, 0.01)
    write_arrays(output, frequency=frequency, mean_weight=weights.mean())
