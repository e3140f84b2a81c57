"""Telling the copies of one document."""

from collections.abc import Callable, Iterable
from hashlib import blake2b
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_matrix


def copy_groups(X: csr_matrix) -> np.ndarray:
    """For each document, the first one with the same word counts. Empty ones are not copies."""
    X, first = X.sorted_indices(), dict[bytes, int]()
    groups = [
        first.setdefault(X.indices[a:b].tobytes() + X.data[a:b].tobytes(), row) if a < b else row
        for row, (a, b) in enumerate(pairwise(X.indptr.tolist()))
    ]
    return np.array(groups, np.int64)


def shuffling(seed: int) -> Callable[[int], int]:
    """From a 64-bit key to its place in a random order that no other key affects. 0 stays 0."""
    salt = 2 * int(np.random.default_rng(seed).integers(2**62)) + 1
    return lambda key: key * salt % 2**64


def document_keys(X: csr_matrix) -> np.ndarray:
    """A checksum of each document's set of words, by which a model knows its training documents."""
    columns = X.sorted_indices().indices.astype("<u4")
    return np.array([crc32(columns[a:b]) for a, b in pairwise(X.indptr.tolist())], np.uint32)


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """The same of each text, whatever its case and spacing. An empty one has 0."""
    lines = (" ".join(text.casefold().split()).encode("utf-8", "surrogatepass") for text in texts)
    digests = (blake2b(line, digest_size=8).digest() if line else bytes(8) for line in lines)
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)
