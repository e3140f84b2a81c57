"""Any supported file as a `Corpus`."""

from typing import Any

from cflda.corpus.corpus import Corpus
from cflda.corpus.counts import load_counts
from cflda.corpus.options import AnyPath, ReadOptions


def load_corpus(path: AnyPath, **options: Any) -> Corpus:
    """Read a labelled file into memory."""
    return load_counts(path, ReadOptions(**options))
