"""The study's data sets and splits, fetched and prepared as the workflow does."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from scipy.sparse import csr_matrix

from cflda.features.corpus import Corpus
from cflda.study.steps.download import download
from cflda.study.steps.prepare import prepare
from cflda.study.steps.split import draw_split
from cflda.study.steps.store import as_tokens, read_corpus

ROOT = Path(__file__).parents[1]
WORK = ROOT / "results" / "benchmarks"
SIX_SETS = ("yahoo-arts", "yahoo-health", "medical", "enron", "rcv1subset1", "bibtex")
SPEED_SETS = ("yahoo-arts", "bibtex")


class Task(NamedTuple):
    """Documents to learn from, and documents to be judged on."""

    X: csr_matrix
    Y: csr_matrix
    X_test: csr_matrix
    Y_test: csr_matrix

    def as_tokens(self) -> "Task":
        """With one token for each non-zero value."""
        return self._replace(X=as_tokens(self.X), X_test=as_tokens(self.X_test))

    def sampled(self, n_documents: int) -> "Task":
        """With an evenly spaced sample of the test documents."""
        rows = np.unique(np.linspace(0, self.X_test.shape[0] - 1, n_documents).astype(int))
        return self._replace(X_test=self.X_test[rows], Y_test=self.Y_test[rows])


@cache
def config() -> dict[str, Any]:
    """The study's config."""
    return yaml.safe_load((ROOT / "config" / "config.yaml").read_text(encoding="utf-8"))


def holds_tfidf(dataset: str) -> bool:
    """Whether a set's values are TF-IDF rather than counts."""
    return config()["datasets"][dataset].get("values") == "tfidf"


@cache
def corpus(dataset: str) -> Corpus:
    """A prepared set, which is fetched on first use."""
    path, entry = WORK / f"{dataset}.npz", config()["datasets"][dataset]
    if not path.exists():
        files = {}
        for role in {"data", "xml"} & set(entry):
            urls = entry[role]["url"]
            files[role] = WORK / urls[0].rsplit("/", 1)[1]
            download(urls, f"sha256:{entry[role]['sha256']}", files[role])
        prepare(entry, config()["seed"], path, **files)
    return read_corpus(path)


def study_split(dataset: str, index: int = 0) -> Task:
    """One of the study's ten splits."""
    data = corpus(dataset)
    return _split(data.X, data.Y, config()["seed"], index)


def inner_split(dataset: str, index: int = 0) -> Task:
    """A split within the training part of a split, for making choices."""
    outer = study_split(dataset, index)
    return _split(outer.X, outer.Y, 0, index)


def _split(X: csr_matrix, Y: csr_matrix, seed: int, index: int) -> Task:
    train, test = draw_split(X.shape[0], config()["train_share"], seed, index)
    return Task(X[train], Y[train], X[test], Y[test])
