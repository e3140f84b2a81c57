"""Seeded random splits into training and test documents, the same for every method."""

from pathlib import Path

import numpy as np

from cflda.errors import DataError
from cflda.study.jobs.job import run_job
from cflda.study.steps.store import Split, read_corpus, read_n_train, write_arrays


def split(corpus: Path, splits: int, train_share: float, seed: int, output: Path) -> None:
    """Write the first `splits` splits of a corpus, or its one fixed split."""
    n_documents = read_corpus(corpus).X.shape[0]
    if (n_train := read_n_train(corpus)) is None:
        drawn = [draw_split(n_documents, train_share, seed, index) for index in range(splits)]
    else:
        drawn = [(np.arange(n_train), np.arange(n_train, n_documents))]
    train, test = zip(*drawn, strict=True)
    if not len(train[0]) or not len(test[0]):
        raise DataError(corpus.stem, f"{n_documents} documents are too few to split.")
    write_arrays(output, train=np.array(train), test=np.array(test))


def draw_split(n_documents: int, train_share: float, seed: int, index: int) -> Split:
    """One split. It depends on nothing else, so a smaller study is a part of a larger one."""
    # NumPy promises that RandomState's streams never change, and Generator's may.
    order = np.random.RandomState([seed, index]).permutation(n_documents).astype(np.int32)
    n_train = round(train_share * n_documents)
    return np.sort(order[:n_train]), np.sort(order[n_train:])


if __name__ == "__main__":
    run_job("split", split)
