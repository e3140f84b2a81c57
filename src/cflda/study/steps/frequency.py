"""Counting each word's class frequency in the training part of each split."""

from pathlib import Path

import numpy as np

from cflda.features.weights import class_frequency, class_frequency_weight
from cflda.study.jobs.job import run_job
from cflda.study.steps.store import read_corpus, read_splits, write_arrays


def count_frequencies(corpus: Path, splits: Path, output: Path) -> None:
    """Write the class frequencies, and the mean of Eq. (2) on the first split.

    The mean involves no sampling, so `./run verify` can hold it to many digits.
    """
    data = read_corpus(corpus)
    frequency = np.array(
        [class_frequency(data.X[train], data.Y[train]) for train, _ in read_splits(splits)]
    )
    weights = class_frequency_weight(frequency[0], len(data.labels), 2.0, 0.01)
    write_arrays(output, frequency=frequency, mean_weight=weights.mean())


if __name__ == "__main__":
    run_job("class-frequency", count_frequencies)
