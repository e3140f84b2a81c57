"""The files that pass between the steps. Equal contents give equal bytes."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.atomic import atomic_path
from cflda.features.corpus import Corpus

StrPath = str | os.PathLike[str]
Split = tuple[np.ndarray, np.ndarray]


def write_arrays(path: StrPath, *, compress: bool = True, **arrays: Any) -> None:
    """Write named arrays to an .npz file, atomically."""
    with atomic_path(Path(path)) as temporary:
        (np.savez_compressed if compress else np.savez)(temporary, **arrays)


def stacked(arrays: Sequence[np.ndarray], fill: int = 0) -> np.ndarray:
    """One array for all splits. Folds differ in size, so the shorter ones end in rows of `fill`."""
    if len({array.shape for array in arrays}) == 1:
        return np.array(arrays)
    whole = np.full((len(arrays), *max(array.shape for array in arrays)), fill, arrays[0].dtype)
    for place, array in zip(whole, arrays, strict=True):
        place[: len(array)] = array
    return whole


def unstacked(array: np.ndarray, splits: Sequence[Split]) -> list[np.ndarray]:
    """The test documents' rows of each split."""
    return [rows[: len(test)] for rows, (_, test) in zip(array, splits, strict=True)]


def write_corpus(path: StrPath, corpus: Corpus, n_train: int | None = None) -> None:
    """Store a prepared corpus. `n_train` fixes its split, after so many documents."""
    further: dict[str, Any] = {} if n_train is None else {"n_train": n_train}
    if corpus.texts is not None:
        further["texts"] = np.frombuffer(json.dumps(corpus.texts).encode(), np.uint8)
    write_arrays(
        path,
        values=corpus.X.data,
        words=corpus.X.indices,
        word_starts=corpus.X.indptr,
        label_ids=corpus.Y.indices,
        label_starts=corpus.Y.indptr,
        vocabulary=np.array(corpus.vocabulary, dtype=str),
        labels=np.array(corpus.labels, dtype=str),
        **further,
    )


def read_corpus(path: StrPath) -> Corpus:
    """Read what `write_corpus` wrote."""
    with np.load(path) as stored:
        vocabulary, labels = stored["vocabulary"].tolist(), stored["labels"].tolist()
        starts, label_ids = stored["word_starts"], stored["label_ids"]
        rows, ones = len(starts) - 1, np.ones(len(label_ids), np.int8)
        X = csr_matrix((stored["values"], stored["words"], starts), (rows, len(vocabulary)))
        Y = csr_matrix((ones, label_ids, stored["label_starts"]), (rows, len(labels)))
        texts = json.loads(stored["texts"].tobytes()) if "texts" in stored else None
    return Corpus(X, Y, vocabulary, labels, texts=texts)


def read_n_train(path: StrPath) -> int | None:
    """Where a corpus's fixed split lies, if it has one."""
    with np.load(path) as stored:
        return int(stored["n_train"]) if "n_train" in stored else None


def read_splits(path: StrPath) -> list[Split]:
    """The training rows and the test rows of each split."""
    with np.load(path) as stored:
        parts = zip(stored["train"], stored["test"], strict=True)
        return [(train[train >= 0], test[test >= 0]) for train, test in parts]


class Data(NamedTuple):
    """A prepared data set, with as much of its splits and the study's settings as a step needs."""

    name: str
    corpus: Corpus
    splits: Sequence[Split] = ()
    values: str = "counts"
    seed: int = 0
    frequencies: np.ndarray | None = None  # splits × words: class frequency in the training part

    @classmethod
    def read(
        cls,
        corpus: Path,
        splits: Path | None = None,
        values: str = "counts",
        seed: int = 0,
        frequencies: Path | None = None,
    ) -> "Data":
        counted = None
        if frequencies:
            with np.load(frequencies) as stored:
                counted = stored["frequency"]
        parts = read_splits(splits) if splits else ()
        return cls(corpus.stem, read_corpus(corpus), parts, values, seed, counted)


def as_tokens(X: csr_matrix) -> csr_matrix:
    """One token for each non-zero value: how topic models see values that aren't counts."""
    return (X != 0).astype(np.float64)
