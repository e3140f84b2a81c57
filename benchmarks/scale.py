"""Time and memory as generated corpora grow. They say nothing about accuracy on real text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, load_npz, save_npz
from sklearn.base import clone

from benchmarks.data import Task
from benchmarks.harness import Contender, Row, alternate, proportional_f1, timed
from benchmarks.topics import warm

TEST_SHARE = 0.02
OWN_WORDS = 200  # that each label favours
OWN_SHARE = 0.3


class Shape(NamedTuple):
    """What to generate."""

    documents: int
    words: int
    labels: int
    cardinality: float
    length: int


# bookmarks has 2,150 words, 208 labels and 2.03 labels a document.
SHAPES = {
    "15,000 documents": Shape(15_000, 2150, 208, 2.03, 170),
    "150,000 documents": Shape(150_000, 2150, 208, 2.03, 170),
    "5,000 labels": Shape(30_000, 100_000, 5000, 3.0, 170),
}


def measure(rounds: int) -> Iterator[Row]:
    """Fit on all the documents, and predict another 2% as many."""
    with TemporaryDirectory() as temporary:
        for name, shape in SHAPES.items():
            folder = Path(temporary, name)
            folder.mkdir()
            for part, matrix in generate(shape)._asdict().items():
                save_npz(folder / part, matrix, compressed=False)

        def contenders(model: str, repeats: dict[str, int]) -> dict[str, Contender]:
            return {
                name: partial(run, Path(temporary, name), model, n) for name, n in repeats.items()
            }

        small, large, wide = SHAPES
        # Both sizes then run about as long, and meet as many of the machine's slow spells.
        growing = {small: SHAPES[large].documents // SHAPES[small].documents, large: 1}
        for model in ("l-lda", "wl-lda-v", "wd-lda"):
            yield from alternate(contenders(model, growing), rounds, model=model)
            yield from alternate(contenders(model, {wide: 1}), 1, model=model)
        yield from alternate(contenders("fused", {wide: 1}), 1, model="fused")


def run(folder: Path, name: str, repeats: int) -> Row:
    """The mean time of one model on one corpus."""
    task = Task(*(load_npz(folder / f"{part}.npz") for part in Task._fields))
    model = clone(warm(name, task))  # or the warm-up's weights would count as memory
    runs = [
        timed(lambda: clone(model).fit(task.X, task.Y).label_scores(task.X_test))
        for _ in range(repeats)
    ]
    seconds = np.mean([seconds for _, seconds in runs])
    return {"seconds": seconds, "micro_f1": proportional_f1(task, runs[0][0])}


def generate(shape: Shape) -> Task:
    """Words are present or absent, and come from a Zipfian background or from a label's own."""
    random = np.random.default_rng(0)
    n_documents = round(shape.documents * (1 + TEST_SHARE))

    def zipf(n_values: int, size: int, flatness: float) -> np.ndarray:
        odds = 1 / (np.arange(n_values) + flatness)
        return random.choice(n_values, size, p=odds / odds.sum())

    def present(sizes: np.ndarray, columns: np.ndarray, width: int) -> csr_matrix:
        rows = np.repeat(np.arange(n_documents), sizes)
        return csr_matrix((np.ones(len(rows)), (rows, columns)), (n_documents, width)).sign()

    n_labels = 1 + random.poisson(shape.cardinality - 1, n_documents)
    Y = present(n_labels, zipf(shape.labels, n_labels.sum(), 20), shape.labels)
    lengths = random.poisson(shape.length, n_documents)
    words = zipf(shape.words, lengths.sum(), 5)
    own = np.flatnonzero(random.random(len(words)) < OWN_SHARE)
    rows = np.repeat(np.arange(n_documents), lengths)[own]
    labels = Y.indices[random.integers(Y.indptr[rows], Y.indptr[rows + 1])]
    favourites = random.integers(shape.words, size=(shape.labels, OWN_WORDS))
    words[own] = favourites[labels, zipf(OWN_WORDS, len(own), 5)]
    X, n = present(lengths, words, shape.words), shape.documents
    return Task(X[:n], Y[:n], X[n:], Y[n:])
